package catalog

import (
	"strings"

	"errand/locales"
	"errand/models"
)

// Effects says what a change does to other people, besides pausing their accounts.
func Effects(scope models.Scope, before, after *models.Integration) (effects []locales.Text, err error) {
	if after.Unvetted && !before.Unvetted {
		effects = append(effects, locales.T("catalog.unvets", "Title", after.Title))
	}
	was, now := before.Connection.Auth, after.Connection.Auth
	if was.Type == now.Type && strings.EqualFold(was.Header, now.Header) && was.Prefix == now.Prefix && was.Query == now.Query && was.Login == now.Login {
		return effects, nil
	}
	var count int64
	switch err = scope.Where("integration_id = ?", after.ID).Model(&models.Account{}).Count(&count).Error; {
	case count == 0:
	case now.Type == models.NoAuth:
		effects = append(effects, locales.T("catalog.sign_ins_unused", "Count", int(count)))
	case now.Type != models.OAuth:
		effects = append(effects, locales.T("catalog.keys_sent_otherwise", "Count", int(count)))
	}
	return effects, err
}
