package oauth

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"slices"

	"golang.org/x/oauth2"

	"errand/locales"
)

// The ways for an app to prove itself at the token endpoint.
const (
	authNone  = "none"
	authBasic = "client_secret_basic"
	authPost  = "client_secret_post"
)

func (a App) belongsTo(p Provider) error {
	if a.Issuer != p.Issuer {
		return locales.E("oauth.other_app", "Issuer", p.Issuer, "Cause", ErrClientUnknown)
	}
	return nil
}

func (a App) config(p Provider, self Self) *oauth2.Config {
	return &oauth2.Config{
		ClientID: a.ID, ClientSecret: a.Secret, RedirectURL: self.RedirectURL,
		Endpoint: oauth2.Endpoint{AuthURL: p.AuthorizeURL, TokenURL: p.TokenURL, AuthStyle: a.style(p)},
	}
}

// style is never left to the library, which finds it by posting a code twice.
func (a App) style(p Provider) oauth2.AuthStyle {
	if a.method(p) == authBasic {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

func (a App) method(p Provider) string {
	if a.Secret == "" {
		return authNone
	}
	return cmp.Or(a.AuthMethod, p.secretMethod())
}

func (p Provider) secretMethod() string {
	if p.habits().secretInForm || slices.Contains(p.AuthMethods, authPost) && !slices.Contains(p.AuthMethods, authBasic) {
		return authPost
	}
	return authBasic
}

func (a App) basicCredentials() string {
	return base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(a.ID) + ":" + url.QueryEscape(a.Secret)))
}

// secrets lists what must be masked in the answer to a request of this app.
func (a App) secrets(sent ...string) []string { return append(sent, a.basicCredentials(), a.Secret) }
