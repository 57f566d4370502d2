package usage

import (
	"errors"
	"math"
	"strconv"
	"time"

	"errand/locales"
	"errand/models"
	"errand/models/settings"
)

// Allowance is how many tokens a person may still use today, and what to tell them at none.
type Allowance struct {
	Tokens  int64
	Refusal locales.Text
}

func today(w *models.Workspace) time.Time { return time.Now().In((&models.Person{}).Zone(w)) }

// AllowanceOf reads nothing unless the workspace has a budget.
func AllowanceOf(scope models.Scope, w *models.Workspace, person models.ID) (Allowance, error) {
	left := Allowance{Tokens: math.MaxInt64}
	if w.Budget == (models.Budget{}) {
		return left, nil
	}
	now := today(w)
	rows, err := models.List[models.Spending](scope.Where("id IN ? AND day = ?", []models.ID{person, w.ID}, now.Format(time.DateOnly)))
	spent := map[models.ID]int64{}
	for _, row := range rows {
		spent[row.ID] = row.Tokens
	}
	if limit := w.Budget.Person; limit > 0 {
		left = Allowance{limit - spent[person], locales.T("budget.person_spent", "Limit", limit, "Zone", now.Location().String())}
	}
	if limit := w.Budget.Workspace; limit > 0 && limit-spent[w.ID] <= left.Tokens {
		left = Allowance{limit - spent[w.ID], locales.T("budget.workspace_spent", "Zone", now.Location().String())}
	}
	return left, err
}

// Spend counts tokens against the budgets that are set, and tells the admins when one is nearly or wholly used.
func Spend(tx *models.Tx, w *models.Workspace, person *models.Person, tokens int64) error {
	if w.Budget == (models.Budget{}) || tokens == 0 {
		return nil
	}
	day := today(w).Format(time.DateOnly)
	count := func(id models.ID, limit int64, alarms map[int64]locales.Text) error {
		if limit == 0 {
			return nil
		}
		var total int64
		err := tx.All().Raw("INSERT INTO spendings (id, workspace_id, created_at, day, tokens) VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "+
			"SET tokens = excluded.tokens + CASE WHEN spendings.day = excluded.day THEN spendings.tokens ELSE 0 END, day = excluded.day RETURNING tokens",
			id, w.ID, tx.Now, day, tokens).Scan(&total).Error
		for mark, text := range alarms {
			if total >= mark && total-tokens < mark && (mark == limit || total < limit) {
				err = errors.Join(err, settings.Alarm(tx, w, text, string(id), day, text.ID, strconv.FormatInt(limit, 10)))
			}
		}
		return err
	}
	own, all := w.Budget.Person, w.Budget.Workspace
	return errors.Join(
		count(person.ID, own, map[int64]locales.Text{own: locales.T("alarm.person_spent", "Email", person.Email, "Limit", own)}),
		count(w.ID, all, map[int64]locales.Text{all / 5 * 4: locales.T("alarm.workspace_nearly", "Limit", all), all: locales.T("alarm.workspace_spent", "Limit", all)}),
	)
}
