package catalog

import (
	"context"
	"reflect"

	"errand/integrations/accounts"
	"errand/integrations/oauth"
	"errand/locales"
	"errand/models"
)

// Finding is what a look at an integration's OAuth provider found.
type Finding struct {
	accounts.Registration
	// Checked is set if the provider was found, even if there is no app for it.
	Checked bool
	Problem error

	address string
	// basis is the app that the look started from.
	basis oauth.App
}

// Enquire finds an integration's provider, and registers with it unless the app
// will do. An app never goes to another issuer. It does not touch the store.
func (d Discoverer) Enquire(ctx context.Context, of *models.Integration, known accounts.Registration, anew bool) Finding {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	self, found := d.Self(), Finding{Registration: known, address: of.Connection.Address(), basis: known.App}
	provider, err := d.providerOf(ctx, of)
	if found.Problem = err; err != nil {
		return found
	}
	found.Provider, found.Checked = provider, true
	switch app := &found.App; {
	case app.ID == "" || anew || app.Issuer != "" && app.Issuer != provider.Issuer:
	case app.Origin == oauth.Entered:
		app.Issuer = provider.Issuer
		return found
	case known.RedirectURL == self.RedirectURL:
		if alive, err := d.OAuthFor(of).Known(ctx, provider, *app); alive || err != nil {
			return found
		}
	}
	if found.App, found.Problem = d.OAuthFor(of).Enrol(ctx, provider, self); found.Problem != nil {
		if found.App = (oauth.App{}); known.App.Issuer == provider.Issuer {
			found.App = known.App // those who are signed in stay so
		}
		return found
	}
	found.App.Issuer, found.RedirectURL = provider.Issuer, self.RedirectURL
	return found
}

func (d Discoverer) providerOf(ctx context.Context, of *models.Integration) (oauth.Provider, error) {
	if auth := of.Connection.Auth; auth.TokenURL != "" {
		return oauth.Written(auth.AuthorizeURL, auth.TokenURL, vendors[of.Kind])
	}
	return d.OAuthFor(of).Discover(ctx, of.Connection.URL, oauth.Challenge{}, accounts.Quirks(of))
}

// vendors holds for a suite at any address, such as a national cloud's.
var vendors = map[string]oauth.Vendor{models.MicrosoftKind: oauth.Entra, models.GoogleKind: oauth.Google}

// RecordSignIn stores a finding, unless the integration's address or app has
// changed since. Of two processes that register at once, the first one counts.
func RecordSignIn(tx *models.Tx, id models.ID, found Finding) (*models.Integration, error) {
	of, err := models.Lock[models.Integration](tx, id)
	if err != nil {
		return nil, err
	}
	stored, err := accounts.RegistrationOf(tx.Store(), of)
	if err != nil || of.Connection.Address() != found.address || !reflect.DeepEqual(stored.App, found.basis) {
		return of, err
	}
	after := *of
	if found.Checked && (of.SignIn.Address != found.address || !reflect.DeepEqual(stored, found.Registration)) {
		after.SignIn = found.Stored(tx, of, found.address)
	}
	if after.SignIn.Problem = (locales.Text{}); found.Problem != nil && !after.TakesSignIns() {
		after.SignIn.Problem = locales.Of(found.Problem)
	}
	if after.SignIn.Sealed == of.SignIn.Sealed && after.SignIn.Problem.In(locales.English) == of.SignIn.Problem.In(locales.English) {
		return of, nil
	}
	_, err = models.Put(tx, of.Noun(), of.Event("", found.Provider.Issuer), of, &after)
	return &after, err
}

// SetUpSignIn looks at an integration's provider and stores what it finds. It
// returns the integration as it then is, also with the provider's error. Only
// an editor may register anew, which has everyone sign in again.
func (d Discoverer) SetUpSignIn(ctx context.Context, actor models.Actor, of *models.Integration, anew bool) (*models.Integration, error) {
	switch {
	case of.Connection.Auth.Type != models.OAuth:
		return nil, locales.E("catalog.no_sign_in", "Integration", of.Title)
	case anew && !of.EditableBy(actor):
		return nil, locales.E("rule.editors_only")
	case anew && of.SignIn.ClientID != "" && !actor.IsAdmin():
		return nil, locales.E("app.admins_only")
	}
	known, err := accounts.RegistrationOf(d.Store, of)
	if err != nil {
		return nil, err
	}
	found := d.Enquire(ctx, of, known, anew)
	err = d.Store.Write(ctx, actor, func(tx *models.Tx) (err error) {
		of, err = RecordSignIn(tx, of.ID, found)
		return err
	})
	if err != nil {
		return nil, err
	}
	return of, found.Problem
}

// DetectAuth says how a server that wants a sign-in most likely takes one.
func (d Discoverer) DetectAuth(ctx context.Context, of *models.Integration) models.AuthType {
	ctx, cancel := context.WithTimeout(ctx, discoveryTimeout)
	defer cancel()
	if d.OAuthFor(of).Announced(ctx, of.Connection.URL) {
		return models.OAuth
	}
	return models.TokenAuth
}
