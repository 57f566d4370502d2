package manifest

import (
	"context"
	"errors"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

func (a *application) enterApp(of *models.Integration, spec *Auth, at yamlfile.Spot) (changed bool, err error) {
	switch {
	case spec == nil:
		return false, nil
	case spec.Type == models.ClientAuth && spec.ClientID+spec.ClientSecret != "":
		return false, at.Blame(locales.E("manifest.client_is_account"))
	case spec.Login != nil && of.Connection.Auth.Login.IsZero(), spec.Query != of.Connection.Auth.Query, spec.TokenURL != of.Connection.Auth.TokenURL,
		spec.Type == models.LoginAuth && (spec.Header != "" || spec.Prefix != nil):
		return false, at.Blame(locales.E("manifest.auth_key_unused", "Type", of.Connection.Auth.Type))
	case spec.Type != models.OAuth && spec.Type != models.ClientAuth && (spec.ClientID+spec.ClientSecret != "" || len(spec.Scopes)+len(spec.AuthorizeParams) > 0):
		return false, at.Blame(locales.E("manifest.needs_oauth"))
	case spec.ClientID == "" && spec.ClientSecret+spec.SecretExpires != "":
		return false, at.Blame(locales.E("manifest.missing", "Key", "client_id"))
	}
	id, err := a.resolve(spec.ClientID)
	if err != nil {
		return false, at.Key("client_id").Blame(err)
	}
	secret, err := a.resolve(spec.ClientSecret)
	if err != nil {
		return false, at.Key("client_secret").Blame(err)
	}
	changed, err = catalog.EnterApp(a.tx, of, catalog.App{ID: id, Secret: secret, SecretEnds: spec.SecretExpires})
	if field, ok := errors.AsType[catalog.FieldError](err); ok {
		at = at.Key(field.Field)
	}
	return changed, at.Blame(err)
}

func (a *application) reportConsent(of *models.Integration, spec *Auth, at yamlfile.Spot) (changed bool, err error) {
	if spec != nil && spec.Consented {
		changed, err = catalog.ReportConsent(a.tx, of)
	}
	if of.LacksConsent() {
		a.warn(locales.T("manifest.lacks_consent", "Name", of.Name))
	}
	return changed, at.Key("consented").Blame(err)
}

// enquiry returns the look at an integration's provider that it still needs, or nil.
func (a *application) enquiry(of *models.Integration) (func(context.Context) catalog.Finding, error) {
	if of.TakesSignIns() || a.DryRun { // registering is a change at the provider
		return nil, nil
	}
	known, err := accounts.RegistrationOf(a.tx.Store(), of)
	return func(ctx context.Context) catalog.Finding { return a.Discoverer.Enquire(ctx, of, known, false) }, err
}

func (a *application) recordSignIn(of *models.Integration, found *catalog.Finding) error {
	if found == nil {
		return nil
	}
	if _, err := catalog.RecordSignIn(a.tx, of.ID, *found); err != nil {
		return err
	}
	if found.Problem != nil {
		a.warn(locales.T("manifest.no_sign_in", "Name", of.Name, "Cause", found.Problem, "URL", a.Discoverer.Self().RedirectURL))
	}
	return nil
}

// foresee says what a change has newly done to an integration's accounts.
func (a *application) foresee(of *models.Integration, before map[models.Need]int) error {
	texts, err := accounts.Consequences(a.tx, of, before)
	a.Consequences = append(a.Consequences, texts...)
	return err
}
