package manage

import (
	"cmp"
	"errors"

	"errand/integrations/assignments"
	"errand/integrations/catalog"
	"errand/models"
	"errand/models/settings"
)

// ChangeWorkspace edits the workspace, unless edit refuses or leaves it with times that cannot be read.
func (k Clerk) ChangeWorkspace(edit func(*models.Workspace) error) error {
	return k.write(func(tx *models.Tx) error {
		var refusal error
		_, err := settings.Change(tx, func(w *models.Workspace) {
			if refusal = edit(w); refusal == nil {
				refusal = checkTimes(w)
			}
		})
		return errors.Join(refusal, err)
	})
}

func checkTimes(w *models.Workspace) error {
	_, hours := assignments.ScheduleOf(&models.Workspace{WorkingHours: w.WorkingHours})
	_, days := assignments.ScheduleOf(w)
	return cmp.Or(catalog.Blame("timezone", models.CheckZone(w.Timezone)), catalog.Blame("working_hours", hours), catalog.Blame("reminder_days", days))
}

// Fitting counts the tools that a rule applies to now.
func (k Clerk) Fitting(rule models.ToolRule) (count int) {
	for _, stock := range k.view.Stocks() {
		for _, tool := range stock.Tools {
			if rule.Fits(tool.Handle, tool.Uncut) {
				count++
			}
		}
	}
	return count
}
