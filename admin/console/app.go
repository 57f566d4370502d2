package console

import (
	"maps"
	"slices"
	"strings"

	"errand/admin/ui"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

func app(of *models.Integration) string {
	return digest(of.SignIn.ClientID+of.SignIn.Sealed+of.SignIn.SecretEnds) + digest(of.Connection.Auth.Quirks)
}

func saveApp(r *request) error {
	return r.reconfigure(nil, func(tx *models.Tx, of *models.Integration) error {
		if err := r.unchanged("client_id", app(of), of.SignIn.ClientID); err != nil {
			return err
		}
		if of.IsSuite() {
			return r.enterApp(tx, of)
		}
		quirks := models.Quirks{NoResource: r.form.Has("no_resource"), SkipPKCECheck: r.form.Has("skip_pkce_check")}
		quirks.Scopes = words(r.value("scopes"))
		for line := range strings.Lines(r.value("authorize_params")) {
			name, value, paired := strings.Cut(line, "=")
			if !paired && strings.TrimSpace(line) != "" {
				return at("authorize_params", locales.E("run.not_a_pair", "Word", strings.TrimSpace(line)))
			} else if paired && quirks.AuthorizeParams == nil {
				quirks.AuthorizeParams = map[string]string{}
			}
			if paired {
				quirks.AuthorizeParams[strings.TrimSpace(name)] = strings.TrimSpace(value)
			}
		}
		of.Connection.Auth.Quirks = quirks
		return r.enterApp(tx, of)
	})
}

// enterApp takes the form's app, which only an admin's form has.
func (r *request) enterApp(tx *models.Tx, of *models.Integration) error {
	if !r.form.Has("client_id") {
		return nil
	}
	app := catalog.App{ID: r.value("client_id"), Secret: r.value("client_secret"), SecretEnds: r.value("secret_expires")}
	if of.IsSuite() && app.ID != "" && app.ID != of.SignIn.ClientID && app.Secret == "" {
		return at("client_secret", locales.E("connect.field_empty"))
	}
	_, err := catalog.EnterApp(tx, of, app)
	return err
}

func authorizeParams(quirks models.Quirks) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(quirks.AuthorizeParams)) {
		lines += name + "=" + quirks.AuthorizeParams[name] + "\n"
	}
	return lines
}

func registerAgain(r *request) error {
	r.say(ui.Good, locales.T("desk.reregistered", "Integration", r.source.Title))
	return r.clerk().RegisterAgain(r.source.Integration, func(effects []locales.Text) error {
		return r.confirm(question{title: locales.T("app.register"), button: locales.T("app.register"), effects: effects})
	})
}
