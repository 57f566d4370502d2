package models

import (
	"slices"
	"time"

	"errand/locales"
)

// SignIn is how far an integration's OAuth is set up.
type SignIn struct {
	// Address is the one for which the provider was found.
	Address string `json:"address,omitempty"`
	// AppKey stands for the issuer and its app. It is empty while there is no app.
	AppKey ID `json:"app_key,omitempty"`
	// ClientID is set for the company's own app, which an admin entered.
	ClientID string `json:"client_id,omitempty"`
	// Sealed holds the provider and the app.
	Sealed string `json:"sealed,omitempty"`
	// Problem says why the last try to set it up failed.
	Problem locales.Text `json:"problem,omitzero"`

	// SecretEnds is the date on which the app's secret expires, if that is known.
	SecretEnds string `json:"secret_ends,omitempty"`
	// Warned is the last of the days ahead of that on which the admins were told.
	Warned int `json:"warned,omitempty"`
	// Refusal is the provider's, for as long as it turns the company's app away.
	Refusal locales.Text `json:"refusal,omitzero"`
	Consent Consent      `json:"consent,omitzero"`
}

// Consent is a Microsoft admin's, for the whole company.
type Consent struct {
	// App names the app and the tenant that it holds for.
	App    string   `json:"app,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
	By     string   `json:"by,omitempty"`
	At     Time     `json:"at,omitempty"`
	// Reported is set if it was given elsewhere, and By has only said so.
	Reported bool `json:"reported,omitempty"`
}

// TakesSignIns reports whether people can connect an account, as far as OAuth goes.
func (i *Integration) TakesSignIns() bool {
	return i.Connection.Auth.Type != OAuth || i.SignIn.AppKey != "" && i.SignIn.Address == i.Connection.Address()
}

// IsSuite reports whether its tools are Errand's own, for an office suite.
func (i *Integration) IsSuite() bool { return i.Kind == MicrosoftKind || i.Kind == GoogleKind }

// ConsentApp is what a consent must name to hold for the integration.
func (i *Integration) ConsentApp() string {
	return i.SignIn.ClientID + " " + i.Connection.Auth.TokenURL
}

// AwaitsConsent reports whether only its editors may use it so far, whoever it is shared with.
func (i *Integration) AwaitsConsent() bool {
	return i.Kind == MicrosoftKind && i.SignIn.Consent.App != i.ConsentApp()
}

// LacksConsent reports whether any of its scopes is still to be consented to.
func (i *Integration) LacksConsent() bool {
	return i.AwaitsConsent() || len(i.Scopes()) < len(i.Connection.Auth.Quirks.Scopes)
}

// Scopes returns those that a sign-in asks for. One that was added after the consent would get it refused.
func (i *Integration) Scopes() []string {
	scopes := i.Connection.Auth.Quirks.Scopes
	if i.Kind != MicrosoftKind || i.AwaitsConsent() {
		return scopes
	}
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return !slices.Contains(i.SignIn.Consent.Scopes, scope) })
}

// SecretNotice is how many days ahead the admins hear that an app's secret expires.
const SecretNotice = 30

// SecretDays counts the days until the app's secret expires, and reports whether that is soon, or past.
func (s SignIn) SecretDays(now Time) (days int, soon bool) {
	const day = 24 * time.Hour
	end, err := time.Parse(time.DateOnly, s.SecretEnds)
	days = int(end.Sub(now.Std().Truncate(day)) / day)
	return days, err == nil && days <= SecretNotice
}
