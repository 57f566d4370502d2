package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"errand/locales"
)

// clientMetadata describes Errand to an issuer (RFC 7591).
type clientMetadata struct {
	ID              string   `json:"client_id,omitempty"`
	Name            string   `json:"client_name"`
	RedirectURLs    []string `json:"redirect_uris"`
	GrantTypes      []string `json:"grant_types"`
	ResponseTypes   []string `json:"response_types"`
	AuthMethod      string   `json:"token_endpoint_auth_method"`
	ApplicationType string   `json:"application_type"`
	Scope           string   `json:"scope,omitempty"`
}

func describe(self Self) clientMetadata {
	m := clientMetadata{
		Name: cmp.Or(self.Name, "Errand"), RedirectURLs: []string{self.RedirectURL}, AuthMethod: authNone, ApplicationType: "web",
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
	}
	if u := webURL(self.RedirectURL); u != nil && u.Scheme == "http" {
		if address, _ := netip.ParseAddr(u.Hostname()); address.IsLoopback() || u.Hostname() == "localhost" {
			m.ApplicationType = "native"
		}
	}
	return m
}

func (m clientMetadata) encode() []byte {
	encoded, _ := json.Marshal(m) // strings always encode
	return encoded
}

// Document is the client ID metadata document, to be served as JSON at self.DocumentURL.
func Document(self Self) []byte {
	m := describe(self)
	m.ID = self.DocumentURL
	return m.encode()
}

// Enrol gets an app without an editor's help: by Errand's document if the
// issuer takes one, or else by registering.
func (c Client) Enrol(ctx context.Context, p Provider, self Self) (App, error) {
	takesPublic := len(p.AuthMethods) == 0 || slices.Contains(p.AuthMethods, authNone)
	switch {
	case p.TakesDocuments && takesPublic && self.DocumentURL != "":
		return App{ID: self.DocumentURL, AuthMethod: authNone, Issuer: p.Issuer, Origin: FromDocument}, nil
	case p.RegisterURL == "":
		return App{}, ErrNeedsApp
	}
	m := describe(self)
	// A public app is preferred: registered secrets often expire, and take every grant with them.
	if !takesPublic {
		m.AuthMethod = p.secretMethod()
	}
	if len(p.Scopes) > 0 {
		m.Scope = strings.Join(union(p.Scopes, p.ServerScopes, p.ExtraScopes), " ")
	}
	a, err := c.register(ctx, p, m)
	// Some issuers grant only registered scopes, and others refuse to register a server's.
	if m.Scope != "" && (a.status == http.StatusBadRequest || a.status == http.StatusForbidden) {
		m.Scope = ""
		a, err = c.register(ctx, p, m)
	}
	if err != nil {
		return App{}, err
	}
	return registered(p, m, a)
}

func (c Client) register(ctx context.Context, p Provider, m clientMetadata) (answer, error) {
	return c.send(ctx, http.MethodPost, p.RegisterURL, http.Header{"Content-Type": {"application/json"}}, string(m.encode()))
}

func registered(p Provider, asked clientMetadata, a answer) (App, error) {
	var reply struct {
		clientMetadata
		Secret string `json:"client_secret"`
	}
	if a.into(&reply) && reply.ID != "" {
		app := App{ID: reply.ID, Secret: reply.Secret, AuthMethod: reply.AuthMethod, Issuer: p.Issuer, Origin: Registered, Scopes: union([]string{reply.Scope})}
		if app.AuthMethod == "" && asked.AuthMethod != authNone {
			app.AuthMethod = asked.AuthMethod
		}
		app.AuthMethod = app.method(p)
		return app, nil
	}
	switch r := a.refusal(); {
	case r.temporary():
		return App{}, r.as(locales.E("oauth.unavailable"))
	case p.Guessed && !r.is("invalid_redirect_uri", "invalid_client_metadata", "invalid_software_statement", "unapproved_software_statement"):
		return App{}, ErrNoOAuth
	case a.succeeded() && r.Code == "":
		return App{}, locales.E("oauth.nonsense")
	default:
		return App{}, r.as(ErrNeedsApp)
	}
}
