package console

import (
	"encoding/json"
	"errors"
	"fmt"

	"errand/admin/ui"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

var errConflict = errors.New("changed by somebody else")

// digest stands for a value that a form showed.
func digest[T any](value T) string {
	encoded, _ := json.Marshal(value) // plain data always encodes
	return string(models.DeriveID(string(encoded)))
}

// unchanged refuses a form if the value that it showed is not the present one, which it quotes.
func (r *request) unchanged(field, present, quoted string) error {
	const longest = 600
	if r.form.Get(ui.WasField) == present {
		return nil
	}
	return catalog.FieldError{Field: field, Cause: errors.Join(locales.E("console.conflict", "Value", fmt.Sprintf("%.*s", longest, quoted)), errConflict)}
}
