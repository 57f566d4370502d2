// Package feedback keeps what people say about answers: thumbs, and reports to the admins.
package feedback

import (
	"errand/locales"
	"errand/models"
)

// Days is how far back the totals reach.
const Days = 30

// Rate gives a turn's answer a thumb, in place of any that it has. It leaves
// no audit event, which would say whose thumb it is.
func Rate(tx *models.Tx, turn models.ID, up bool) error {
	rating := &models.Rating{Row: models.Row{ID: models.DeriveID("rating", string(turn))}, Up: up}
	if added, err := models.InsertNew(tx, rating); added || err != nil {
		return err
	}
	return models.Save(tx, rating, "up")
}

// Totals is all that admins see of the thumbs.
type Totals struct{ Up, Down int64 }

// Count adds up the thumbs of the last Days.
func Count(scope models.Scope, actor models.Actor) (totals Totals, err error) {
	if !actor.IsAdmin() {
		return totals, locales.E("rule.admins_only")
	}
	err = scope.Where("created_at > ?", models.Now().Std().AddDate(0, 0, -Days).UnixMicro()).Model(&models.Rating{}).
		Select("COUNT(*) FILTER (WHERE up), COUNT(*) FILTER (WHERE NOT up)").Row().Scan(&totals.Up, &totals.Down)
	return totals, err
}
