package oauthfake

import (
	"net/url"
	"slices"
	"time"
)

// Authorizations returns the parameters of each authorize request, oldest first.
func (i *Issuer) Authorizations() []url.Values {
	return read(i, func() []url.Values { return slices.Clone(i.authorizations) })
}

// TokenRequests returns the form of each token request, whatever became of it.
func (i *Issuer) TokenRequests() []url.Values {
	return read(i, func() []url.Values { return slices.Clone(i.tokenRequests) })
}

// Registrations returns the apps that ever registered.
func (i *Issuer) Registrations() []Registration {
	return read(i, func() []Registration { return slices.Clone(i.registrations) })
}

// Refreshes counts the times that a known app presented a refresh token that
// was once issued, spent or not. Requests that a fault stopped do not count.
func (i *Issuer) Refreshes() int { return read(i, func() int { return i.refreshes }) }

// Revocations counts the revocation requests that ended something.
func (i *Issuer) Revocations() int { return read(i, func() int { return i.revocations }) }

// Grants names the person of each sign-in that has not ended, oldest first.
func (i *Issuer) Grants() (people []string) {
	i.change(func() {
		for _, g := range i.grants {
			if !g.ended {
				people = append(people, g.person)
			}
		}
	})
	return people
}

// Secrets returns every code, token and secret that was issued, to search for leaks.
func (i *Issuer) Secrets() []string {
	return read(i, func() []string { return slices.Clone(i.secrets) })
}

// ExpireAccessTokens ends the access tokens issued so far, before their time.
func (i *Issuer) ExpireAccessTokens() { i.change(func() { clear(i.accessTokens) }) }

// EndGrants acts as a person who withdraws their consent at the issuer.
func (i *Issuer) EndGrants(person string) {
	i.change(func() {
		for _, g := range i.grants {
			g.ended = g.ended || g.person == person
		}
	})
}

// ForgetClients drops the apps that registered, and their grants with them.
func (i *Issuer) ForgetClients() {
	i.change(func() {
		for _, g := range i.grants {
			g.ended = g.ended || slices.ContainsFunc(i.registered, func(a App) bool { return a.ID == g.app })
		}
		i.registered = nil
	})
}

// SetApps replaces the apps that were made by hand. An app's grants outlast a new secret.
func (i *Issuer) SetApps(apps ...App) { i.change(func() { i.options.Apps = apps }) }

// SetLifetime applies to the access tokens issued from now on.
func (i *Issuer) SetLifetime(lifetime time.Duration) {
	i.change(func() { i.options.Lifetime = lifetime })
}

// RequireAdminConsent refuses sign-ins and refreshes in Entra's words, while it is set.
func (i *Issuer) RequireAdminConsent(required bool) {
	i.change(func() { i.needsAdminConsent = required })
}

// SetDown makes every endpoint answer 503, while it is set. Tokens stay valid.
func (i *Issuer) SetDown(down bool) { i.change(func() { i.down = down }) }
