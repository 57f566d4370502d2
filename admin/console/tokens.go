package console

import (
	"strconv"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/locales"
	"errand/models"
	"errand/models/tokens"
)

func tokenPages() []page {
	return []page{{"/profile/tokens", anyone, func(r *request) error { return r.showTokens("") }, map[string]handler{"add": addToken, "revoke": revokeToken}}}
}

func (r *request) showTokens(secret string) error {
	own, err := tokens.Of(r.scope, r.Viewer.ID)
	if err != nil {
		return err
	}
	return r.render(r.T("profile.title"), func() templ.Component { return tokensPage(r, own, secret) })
}

// addToken answers with the page itself, as the secret must not travel through a redirect.
func addToken(r *request) error {
	var rights []models.Right
	for _, right := range r.form["scopes"] {
		rights = append(rights, models.Right(right))
	}
	days, _ := strconv.Atoi(r.value("days")) // 0 is refused
	var secret string
	err := r.write(func(tx *models.Tx) (err error) {
		secret, err = tokens.Make(tx, r.value("name"), rights, days)
		return err
	})
	if err != nil {
		return at(either(rights == nil, "scopes", "name"), err)
	}
	return r.showTokens(secret)
}

func revokeToken(r *request) error {
	r.say(ui.Good, locales.T("tokens.revoked"))
	return r.write(func(tx *models.Tx) error { return tokens.Revoke(tx, models.ID(r.value("token"))) })
}
