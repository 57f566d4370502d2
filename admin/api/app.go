package api

import (
	"cmp"
	"time"

	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/locales"
	"errand/models"
)

// AppSettings are an editor's settings for an OAuth provider.
type AppSettings struct {
	ClientID        string            `json:"client_id,omitempty" maxLength:"2000" doc:"Without one, Errand registers an app. Only an admin changes it."`
	SecretExpires   string            `json:"secret_expires,omitempty" format:"date" doc:"When the app's secret expires. The admins are warned 30 days ahead."`
	Areas           []string          `json:"areas,omitempty" maxItems:"50" nullable:"false" doc:"The areas of its template to use. They take the place of scopes."`
	Scopes          []string          `json:"scopes,omitempty" maxItems:"200" nullable:"false" doc:"The OAuth scopes to ask for."`
	AuthorizeParams map[string]string `json:"authorize_params,omitempty" maxProperties:"50" doc:"Added to the address at which people sign in."`
	NoResource      bool              `json:"no_resource,omitempty" doc:"Leaves out the resource parameter, which some providers refuse."`
	SkipPKCECheck   bool              `json:"skip_pkce_check,omitempty" doc:"Goes on although the provider does not advertise PKCE."`
}

// App is the one that people sign in with.
type App struct {
	AppSettings
	RedirectURL string   `json:"redirect_url" doc:"The address that the provider's app must allow."`
	Ready       bool     `json:"ready" doc:"People can sign in."`
	Problem     string   `json:"problem,omitempty" doc:"Why it is not ready, or why the provider turns the app away."`
	Consent     *Consent `json:"consent,omitempty" doc:"For Microsoft 365, whose sharing waits for it."`
}

// Consent is a Microsoft admin's, for the whole company.
type Consent struct {
	Complete bool       `json:"complete" doc:"It has been given for all the scopes."`
	By       string     `json:"by,omitempty" doc:"Who gave it, or reported it."`
	At       *time.Time `json:"at,omitempty" doc:"When that was."`
	Reported bool       `json:"reported,omitempty" doc:"It was given in Microsoft's own pages."`
}

// NewApp replaces the settings.
type NewApp struct {
	AppSettings
	ClientSecret string `json:"client_secret,omitempty" writeOnly:"true" maxLength:"16384" doc:"Without one, the same client_id keeps the one it has."`
}

func (c *call) appOf(of *models.Integration) *App {
	if !signsIn(of) {
		return nil
	}
	q, s := of.Connection.Auth.Quirks, of.SignIn
	app := &App{AppSettings{s.ClientID, s.SecretEnds, nil, q.Scopes, q.AuthorizeParams, q.NoResource, q.SkipPKCECheck}, c.Self().RedirectURL, of.TakesSignIns(), locales.Join(s.Problem, s.Refusal).In(c.lang), nil}
	if template := c.Templates.Find(of.Template); template != nil {
		app.Areas = template.AreasIn(q.Scopes)
	}
	if of.Kind == models.MicrosoftKind {
		app.Consent = &Consent{Complete: !of.LacksConsent()}
		if !of.AwaitsConsent() {
			app.Consent.By, app.Consent.At, app.Consent.Reported = s.Consent.By, new(s.Consent.At.Std()), s.Consent.Reported
		}
	}
	return app
}

// ConsentLink leads to Microsoft.
type ConsentLink struct {
	URL string `json:"url" doc:"Where a Microsoft admin consents, once and within a week."`
}

func consentLink(c *call, _ *struct{}) (ConsentLink, error) {
	switch link := c.ConsentLink(c.actor, c.source.Integration); {
	case link != "":
		return ConsentLink{link}, nil
	case c.source.Kind != models.MicrosoftKind:
		return ConsentLink{}, locales.E("consent.not_needed")
	case !c.actor.IsAdmin():
		return ConsentLink{}, locales.E("consent.ask_an_admin")
	}
	return ConsentLink{}, locales.E("consent.needs_app")
}

func reportConsent(c *call, _ *struct{}) (Integration, error) {
	return c.changed(c.clerk().Change(c.source.ID, func(tx *models.Tx, of *models.Integration) error {
		_, err := catalog.ReportConsent(tx, of)
		return err
	}))
}

func setApp(c *call, in *confirmable[NewApp]) (Integration, error) {
	b := in.Body
	return c.reconfigure(in.Confirming, nil, func(tx *models.Tx, of *models.Integration) error {
		if !signsIn(of) {
			return locales.E("catalog.no_sign_in", "Integration", of.Title)
		}
		var err error
		if b.Areas != nil {
			if b.Scopes, err = cmp.Or(c.Templates.Find(of.Template), &templates.Template{}).Scopes(b.Areas); err != nil {
				return err
			}
		} else if b.Scopes == nil && of.IsSuite() {
			b.Scopes = of.Connection.Auth.Quirks.Scopes
		}
		of.Connection.Auth.Quirks = models.Quirks{NoResource: b.NoResource, SkipPKCECheck: b.SkipPKCECheck, AuthorizeParams: b.AuthorizeParams, Scopes: b.Scopes}
		_, err = catalog.EnterApp(tx, of, catalog.App{ID: b.ClientID, Secret: b.ClientSecret, SecretEnds: b.SecretExpires})
		return err
	})
}

func registerApp(c *call, in *Confirming) (Integration, error) {
	return c.changed(c.clerk().RegisterAgain(c.source.Integration, in.agree))
}
