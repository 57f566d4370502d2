package settings

import (
	"errand/locales"
	"errand/models"
)

// Alarm has a text posted in the admins' channel, if there is one. Of those with one key, only the first is.
func Alarm(tx *models.Tx, w *models.Workspace, text locales.Text, key ...string) error {
	if w.AdminChannel == "" {
		return nil
	}
	id := models.DeriveID(append([]string{"alarm", string(w.ID), string(w.AdminChannel)}, key...)...)
	if raised, err := models.Optional[models.Post](tx.Where("id = ?", id).Select("id")); raised != nil || err != nil {
		return err
	}
	return tx.Notify(models.Notice{Kind: models.Alarm, SubjectID: id, Text: text})
}
