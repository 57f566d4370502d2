package rest

import (
	"slices"

	"errand/models"
)

// Login is models.Login as people write it.
type Login struct {
	Tool      string   `json:"tool,omitempty" yaml:"tool,omitempty"`
	URL       string   `json:"url,omitempty" yaml:"url,omitempty"`
	Form      bool     `json:"form,omitempty" yaml:"form,omitempty"`
	Arguments Template `json:"arguments,omitempty" yaml:"arguments,omitempty"`
	Token     string   `json:"token,omitempty" yaml:"token,omitempty"`
	Expiry    string   `json:"expiry,omitempty" yaml:"expiry,omitempty"`
	Seconds   int      `json:"seconds,omitempty" yaml:"seconds,omitempty"`
	Header    string   `json:"header,omitempty" yaml:"header,omitempty"`
	Prefix    string   `json:"prefix,omitempty" yaml:"prefix,omitempty"`
	Query     string   `json:"query,omitempty" yaml:"query,omitempty"`
}

// Stored returns it as a connection holds it.
func (l *Login) Stored() models.Login {
	if l == nil {
		return models.Login{}
	}
	return models.Login{
		Tool: l.Tool, URL: l.URL, Form: l.Form, Arguments: string(l.Arguments),
		Token: l.Token, Expiry: l.Expiry, Seconds: l.Seconds, Header: l.Header, Prefix: l.Prefix, Query: l.Query,
	}
}

// LoginOf reverses Stored.
func LoginOf(l models.Login) *Login {
	if l.IsZero() {
		return nil
	}
	return &Login{l.Tool, l.URL, l.Form, Template(l.Arguments), l.Token, l.Expiry, l.Seconds, l.Header, l.Prefix, l.Query}
}

// Stored returns it as a connection holds it, without what its type has no use for.
func (a Auth) Stored() models.Auth {
	auth := models.NewAuth(models.AuthType(a.Type), a.Header, a.Prefix)
	switch auth.Type {
	case models.TokenAuth, models.BasicAuth, models.LoginAuth:
		if auth.Login = a.Login.Stored(); auth.Type == models.TokenAuth && a.Query != "" {
			auth.Header, auth.Prefix, auth.Query = "", "", a.Query
		}
	case models.OAuth:
		auth.AuthorizeURL = a.AuthorizeURL
		fallthrough
	case models.ClientAuth:
		if auth.TokenURL = a.TokenURL; len(a.Scopes) > 0 {
			auth.Quirks.Scopes = a.Scopes
		}
	}
	return auth
}

// AuthOf reverses Stored.
func AuthOf(a models.Auth) Auth {
	auth := Auth{Type: AuthType(a.Type), Header: a.Header, Query: a.Query, AuthorizeURL: a.AuthorizeURL, TokenURL: a.TokenURL, Scopes: a.Quirks.Scopes, Login: LoginOf(a.Login)}
	if a.Header != "" {
		auth.Prefix = &a.Prefix
	}
	return auth
}

// Origin returns that of the endpoint's own address, or "" if it follows the base address.
func (e *Endpoint) Origin() string {
	return models.OriginOf(pathPlaceholder.ReplaceAllString(e.Path, "x"))
}

// Origins returns those that the endpoint names, to which credentials may thus go.
func (e *Endpoint) Origins() []string {
	origins := []string{e.Origin()}
	if e.Auth != nil {
		auth := e.Auth.Stored()
		origins = append(origins, models.OriginOf(auth.TokenURL), models.OriginOf(auth.Login.URL))
	}
	return slices.DeleteFunc(origins, func(origin string) bool { return origin == "" })
}
