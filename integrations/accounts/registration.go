package accounts

import (
	"encoding/json"

	"errand/integrations/oauth"
	"errand/locales"
	"errand/models"
)

// Registration is an integration's OAuth provider and app. It is stored sealed.
type Registration struct {
	Provider oauth.Provider `json:"provider"`
	App      oauth.App      `json:"app"`
	// RedirectURL is the one that the app was registered with.
	RedirectURL string `json:"redirect_url,omitempty"`
}

// RegistrationOf returns an integration's registration, which is zero at first.
func RegistrationOf(store *models.Store, of *models.Integration) (r Registration, err error) {
	if of.SignIn.Sealed == "" {
		return r, nil
	}
	plain, err := store.Unseal(of.Row, of.SignIn.Sealed)
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(plain, &r)
}

// Stored returns the registration as an integration holds it, checked for an address.
func (r Registration) Stored(tx *models.Tx, of *models.Integration, address string) models.SignIn {
	plain, _ := json.Marshal(r) // plain data always encodes
	stored := of.SignIn
	stored.Address, stored.Sealed, stored.AppKey, stored.ClientID, stored.Problem = address, tx.Seal(of.ID, plain), "", "", locales.Text{}
	if r.App.ID != "" && r.App.Issuer != "" {
		stored.AppKey = models.DeriveID(r.App.Issuer, r.App.ID)
	}
	if r.App.Origin == oauth.Entered {
		stored.ClientID = r.App.ID
	}
	return stored
}

// Quirks returns an integration's settings for its provider.
func Quirks(of *models.Integration) oauth.Quirks {
	q := of.Connection.Auth.Quirks
	return oauth.Quirks{NoResource: q.NoResource, SkipPKCECheck: q.SkipPKCECheck, AuthorizeParams: q.AuthorizeParams, Scopes: of.Scopes()}
}
