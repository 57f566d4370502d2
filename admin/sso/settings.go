// Package sso is single sign-on with a workspace's OpenID Connect provider.
package sso

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/settings"
)

// The routes. The provider's app is given the public address followed by CallbackPath.
const (
	StartPath    = "/sso/start"
	CallbackPath = "/sso/callback"
)

const settingName = "sso"

// Settings are what an admin says about the provider. Vendor.Fields says which of them count.
type Settings struct {
	// Vendor is empty while there is no provider.
	Vendor Vendor
	// Tenant is Entra's GUID, Domain a comma-separated list for Google, and Team Slack's id.
	Tenant, Domain, Team string
	// Issuer is typed for Okta and others, and filled in for the rest.
	Issuer string
	// Cloud replaces the vendor's usual address, as for a national cloud.
	Cloud    string
	ClientID string
	// SecretSet is told by Get, and ignored by Check.
	SecretSet bool
	// GroupsClaim is empty if no groups come from the provider.
	GroupsClaim string
	// CreatePeople makes members of those whom Errand does not know yet.
	CreatePeople bool
	// TrustEmails is the admin's word that people cannot choose their email at the provider.
	TrustEmails bool
}

// Provider is one that passed Check. Printing or encoding it shows no secret.
type Provider struct {
	Settings
	secret    *string
	endpoints endpoints
}

// record is a Provider as it is stored.
type record struct {
	Settings
	Secret    string
	Endpoints endpoints
}

// Load returns a workspace's provider, or nil.
func Load(store *models.Store, scope models.Scope) (*Provider, error) {
	stored, err := settings.Value(store, scope, settingName)
	if stored == nil {
		return nil, err
	}
	var r record
	if err := json.Unmarshal(stored, &r); err != nil {
		return nil, err
	}
	return &Provider{r.Settings, &r.Secret, r.Endpoints}, nil
}

// Get returns a workspace's settings, which are zero without a provider.
func Get(store *models.Store, scope models.Scope) (Settings, error) {
	provider, err := Load(store, scope)
	if provider == nil {
		return Settings{}, err
	}
	return provider.Settings, nil
}

// Check asks the provider whether an admin's settings work, and returns what to
// Save. An empty secret keeps the stored one, but never for another issuer.
func Check(ctx context.Context, store *models.Store, client *http.Client, actor models.Actor, publicURL string, typed Settings, secret string) (*Provider, error) {
	if !actor.IsAdmin() {
		return nil, locales.E("rule.admins_only")
	}
	s, err := typed.tidied()
	if err != nil {
		return nil, err
	}
	if secret = strings.TrimSpace(secret); secret == "" {
		switch before, err := Load(store, store.Read(ctx, actor.Workspace)); {
		case err != nil:
			return nil, err
		case before == nil:
			return nil, catalog.FieldError{Field: "secret", Cause: locales.E("sso.missing")}
		case before.Issuer != s.Issuer:
			return nil, catalog.FieldError{Field: "secret", Cause: locales.E("sso.secret_stays")}
		default:
			secret = *before.secret
		}
	}
	s.SecretSet = true
	provider := &Provider{Settings: s, secret: &secret}
	ctx, cancel := through(ctx, client)
	defer cancel()
	if provider.endpoints, err = discover(ctx, s.Issuer); err != nil {
		return nil, catalog.FieldError{Field: s.Vendor.Fields()[0], Cause: err}
	}
	if err := provider.tryApp(ctx, publicURL); err != nil {
		return nil, catalog.FieldError{Field: "secret", Cause: err}
	}
	return provider, nil
}

// Save lets an admin make a checked provider the workspace's only one.
func Save(tx *models.Tx, checked *Provider) error {
	if !tx.Actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	stored, err1 := json.Marshal(record{checked.Settings, *checked.secret, checked.endpoints})
	detail, err2 := json.Marshal(checked.Settings)
	return cmp.Or(err1, err2, settings.SetValue(tx, settingName, stored),
		tx.Audit(models.AuditEvent{Event: "sso.saved", Subject: checked.Issuer, Detail: string(detail), Outcome: string(models.Done)}))
}

// Remove lets an admin end single sign-on. Sessions and linked identities stay.
func Remove(tx *models.Tx) error {
	if !tx.Actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	provider, err := Load(tx.Store(), tx.Scope)
	if provider == nil {
		return err
	}
	return cmp.Or(settings.SetValue(tx, settingName, nil),
		tx.Audit(models.AuditEvent{Event: "sso.removed", Subject: provider.Issuer, Outcome: string(models.Done)}))
}
