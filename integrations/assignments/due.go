package assignments

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"errand/integrations/prompts"
	"errand/models"
)

// Task is an integration that a person has yet to connect.
type Task struct {
	Standing
	Of *models.Integration
	// Due is when its next reminder is, or zero.
	Due time.Time
}

// Tasks returns what everyone, or only some people, have yet to connect and could.
func Tasks(scope models.Scope, now time.Time, only ...models.ID) (tasks []Task, err error) {
	integrations, err := models.List[models.Integration](scope.Where("enabled AND id IN (?)", assigning(scope).Select("integration_id")).Order("name"))
	if len(integrations) == 0 {
		return nil, err
	}
	workspace, err := models.Get[models.Workspace](scope, scope.Workspace)
	if err != nil {
		return nil, err
	}
	schedule, err := ScheduleOf(workspace)
	if err != nil {
		return nil, err
	}
	var admitted []models.ID
	if len(workspace.OnlyGroups) > 0 {
		if err := scope.Where("group_id IN ?", workspace.OnlyGroups).Model(&models.Membership{}).Pluck("person_id", &admitted).Error; err != nil {
			return nil, err
		}
		slices.Sort(admitted)
	}
	for _, of := range integrations {
		if !of.TakesSignIns() || !of.Connection.NeedsAccount() || of.AwaitsConsent() || !of.SignIn.Refusal.IsZero() {
			continue
		}
		all, err := standings(scope, of, only...)
		if err != nil {
			return nil, err
		}
		for _, s := range all {
			if _, member := slices.BinarySearch(admitted, s.Person.ID); s.Pending() && (member || workspace.Admits(s.Person, nil)) {
				tasks = append(tasks, Task{s, of, schedule.Next(s.Assignee, now.In(s.Person.Zone(workspace)))})
			}
		}
	}
	return tasks, nil
}

// IsDue reports whether the task calls for a reminder now.
func (t Task) IsDue(now time.Time) bool { return !t.Due.IsZero() && !t.Due.After(now) }

// Remind records one reminder for all that a person has yet to connect, if any
// of it is due. Without a post, the person could not be reached. It returns
// the earlier posts that this one replaces.
func Remind(tx *models.Tx, person, post models.ID, now time.Time) (due bool, replaced []models.ID, err error) {
	if err := tx.LockSetUp(); err != nil {
		return false, nil, err
	}
	tasks, err := Tasks(tx.Scope, now, person)
	if !slices.ContainsFunc(tasks, func(t Task) bool { return t.IsDue(now) }) {
		return false, nil, err
	}
	for _, task := range tasks {
		if task.Snoozed && !task.IsDue(now) {
			continue
		}
		if task.PostID != "" && post != "" && !slices.Contains(replaced, task.PostID) {
			replaced = append(replaced, task.PostID)
		}
		err = errors.Join(err, task.record(tx, post, models.Time(now.UnixMicro())))
	}
	return true, replaced, err
}

func (t Task) record(tx *models.Tx, post models.ID, now models.Time) error {
	t.FirstAt, t.LastAt, t.PostID, t.Snoozed, t.Unreachable = cmp.Or(t.FirstAt, now), now, cmp.Or(post, t.PostID), false, post == ""
	if post != "" {
		ask := prompts.Ask{Of: t.Of, Prompt: models.Prompt{PersonID: t.PersonID, Need: models.NeedAccount, Place: models.InReminder}}
		prompt, err := prompts.Raise(tx, ask)
		if err != nil {
			return err
		}
		prompt.Address = string(post)
		if err := models.Save(tx, prompt, "address"); err != nil {
			return err
		}
	}
	if t.ID == "" {
		return models.Insert(tx, t.Assignee)
	}
	return models.Save(tx, t.Assignee, "first_at", "last_at", "post_id", "snoozed", "unreachable")
}
