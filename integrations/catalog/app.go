package catalog

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"errand/integrations/accounts"
	"errand/integrations/oauth"
	"errand/locales"
	"errand/models"
)

// App is the company's own at a provider, as it was typed.
type App struct {
	ID, Secret string
	// SecretEnds is the date on which the secret expires, if that is known.
	SecretEnds string
}

var guid = regexp.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

func (a *App) tidy(of *models.Integration) error {
	a.ID, a.Secret, a.SecretEnds = strings.TrimSpace(a.ID), strings.TrimSpace(a.Secret), strings.TrimSpace(a.SecretEnds)
	if _, err := time.Parse(time.DateOnly, a.SecretEnds); a.SecretEnds != "" && err != nil {
		return FieldError{"secret_expires", locales.E("app.bad_date")}
	}
	if of.Kind == models.MicrosoftKind && guid.MatchString(a.Secret) {
		return FieldError{"client_secret", locales.E("app.secret_id")}
	}
	if a.ID == "" {
		*a = App{}
	}
	return nil
}

// EnterApp lets an admin name the app that people sign in with or, with no id,
// go back to registering one. Without a secret, the same app keeps the one it has.
func EnterApp(tx *models.Tx, of *models.Integration, app App) (changed bool, err error) {
	stored, err := accounts.RegistrationOf(tx.Store(), of)
	if err = cmp.Or(err, app.tidy(of)); err != nil {
		return false, err
	}
	same := app.ID == of.SignIn.ClientID
	// A secret that is given again may go to a provider that has changed.
	newSecret := app.Secret != "" && (app.Secret != stored.App.Secret || stored.App.Issuer != "" && of.SignIn.Address != of.Connection.Address())
	switch {
	case same && !newSecret && app.SecretEnds == of.SignIn.SecretEnds:
		return false, nil
	case !tx.Actor.IsAdmin():
		return false, locales.E("app.admins_only")
	case app.ID == "":
		stored.App = oauth.App{}
	case !same, newSecret && !of.TakesSignIns():
		stored.App = oauth.App{ID: app.ID, Secret: app.Secret, Origin: oauth.Entered}
	case newSecret:
		stored.App.Secret = app.Secret
	}
	if of.SignIn = stored.Stored(tx, of, of.SignIn.Address); !same || newSecret {
		of.SignIn.Refusal = locales.Text{}
	}
	if app.SecretEnds != of.SignIn.SecretEnds {
		of.SignIn.SecretEnds, of.SignIn.Warned = app.SecretEnds, 0
	}
	return true, errors.Join(models.Save(tx, of, "sign_in"), tx.Reconfigured(of.Event("integration.app_entered", app.ID)))
}
