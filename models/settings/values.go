package settings

import (
	"errand/models"
)

// Value returns what is stored under a name, or nil.
func Value(store *models.Store, scope models.Scope, name string) ([]byte, error) {
	row, err := models.Optional[models.Setting](scope.Where("name = ?", name))
	if row == nil {
		return nil, err
	}
	return store.Unseal(row.Row, row.Sealed)
}

// SetValue stores a value under a name, sealed. Nil deletes it.
func SetValue(tx *models.Tx, name string, value []byte) error {
	if err := tx.LockSetUp(); err != nil {
		return err
	}
	if err := tx.Where("name = ?", name).Delete(&models.Setting{}).Error; err != nil || value == nil {
		return err
	}
	id := models.NewID()
	return models.Insert(tx, &models.Setting{Row: models.Row{ID: id}, Name: name, Sealed: tx.Seal(id, value)})
}
