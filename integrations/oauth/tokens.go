package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"errand/locales"
)

// Exchange trades a callback's code for a token.
func (c Client) Exchange(ctx context.Context, p Provider, app App, self Self, quirks Quirks, request Request, code string) (Token, error) {
	if err := app.belongsTo(p); err != nil {
		return Token{}, err
	}
	options := []oauth2.AuthCodeOption{oauth2.VerifierOption(request.Verifier)}
	if resource := p.resource(quirks); resource != "" {
		options = append(options, oauth2.SetAuthURLParam("resource", resource))
	}
	issued, err := app.config(p, self).Exchange(c.forTokens(ctx, p), code, options...)
	if err != nil {
		secrets := app.secrets(code, request.Verifier)
		// The person has just given all the consent that they can.
		if r, ok := refusalIn(err); ok && !r.temporary() && lacksConsent.MatchString(r.Description) {
			return Token{}, r.as(ErrAdminConsent, secrets...)
		}
		return Token{}, explain(p, err, secrets)
	}
	token, err := Token{Scopes: scopesFor(p, app, quirks, request)}.renewed(p, app, issued)
	if err == nil && token.Identity.Email == "" {
		token.Identity = c.withUserInfo(ctx, p, token)
	}
	return token, err
}

// Refresh renews a token with one request, which is never repeated. The issuer
// may spend the old token even if ctx ends, so give it one that outlasts the caller.
func (c Client) Refresh(ctx context.Context, p Provider, app App, quirks Quirks, token Token) (Token, error) {
	if err := app.belongsTo(p); err != nil {
		return Token{}, err
	}
	if token.Refresh == "" {
		return Token{}, ErrGrantEnded
	}
	// oauth2.Config cannot add resource to a refresh; this one can, and lets the grant type be replaced.
	config := clientcredentials.Config{
		ClientID: app.ID, ClientSecret: app.Secret, TokenURL: p.TokenURL, AuthStyle: app.style(p),
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token.Refresh}},
	}
	if resource := p.resource(quirks); resource != "" {
		config.EndpointParams.Set("resource", resource)
	}
	issued, err := config.Token(c.forTokens(ctx, p))
	if err != nil {
		return Token{}, explain(p, err, app.secrets(token.Refresh, token.Access))
	}
	return token.renewed(p, app, issued)
}

// Grant trades client credentials for a token. As that can be repeated, the
// library may try both ways of presenting them.
func (c Client) Grant(ctx context.Context, tokenURL string, app App, quirks Quirks) (Token, error) {
	config := clientcredentials.Config{ClientID: app.ID, ClientSecret: app.Secret, TokenURL: tokenURL, Scopes: quirks.Scopes, EndpointParams: url.Values{}}
	for name, value := range quirks.AuthorizeParams {
		config.EndpointParams.Set(name, value)
	}
	p := Provider{TokenURL: tokenURL}
	issued, err := config.Token(c.forTokens(ctx, p))
	if r, ok := refusalIn(err); ok && r.status == http.StatusUnauthorized {
		return Token{}, r.as(ErrClientUnknown, app.secrets()...)
	} else if err != nil {
		return Token{}, explain(p, err, app.secrets())
	}
	return Token{}.renewed(p, app, issued)
}

// Known reports whether the issuer still knows an app that Errand registered.
// If it does not, its authorize page shows an error and never calls back.
//
// There is no endpoint for the question, so Known offers a refresh token that
// was never issued, and sees whether the issuer objects to it or to the app.
func (c Client) Known(ctx context.Context, p Provider, app App) (bool, error) {
	if app.Issuer != p.Issuer || app.Origin != Registered {
		return app.Issuer == p.Issuer, nil
	}
	_, err := c.Refresh(ctx, p, app, Quirks{}, Token{Refresh: rand.Text()})
	switch _, answered := errors.AsType[objection](err); {
	case errors.Is(err, ErrClientUnknown):
		return false, nil
	case err == nil || answered:
		return true, nil
	}
	return false, err
}

// An objection is a refusal in the protocol's own terms, by an issuer that is up.
type objection struct{ error }

func (o objection) Unwrap() error { return o.error }

// renewed keeps whatever the issuer did not repeat.
func (t Token) renewed(p Provider, app App, issued *oauth2.Token) (Token, error) {
	if strings.EqualFold(issued.TokenType, "DPoP") || strings.ContainsFunc(issued.AccessToken, unicode.IsControl) {
		return Token{}, locales.E("oauth.nonsense")
	}
	t.Access, t.Refresh, t.Expiry = issued.AccessToken, issued.RefreshToken, issued.Expiry
	if granted, _ := issued.Extra("scope").(string); granted != "" {
		t.Scopes = union(strings.Split(granted, ",")) // GitHub and Slack use commas
	}
	idToken, _ := issued.Extra("id_token").(string)
	t.Identity = t.Identity.updated(identityIn(idToken, p, app))
	return t, nil
}

// explain wraps none of the library's own errors, which quote the issuer's answer.
func explain(p Provider, err error, secrets []string) error {
	if r, ok := refusalIn(err); ok {
		if r.temporary() || r.Code == "" {
			return r.verdict(secrets...)
		}
		return objection{r.verdict(secrets...)}
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return unreachable(p.TokenURL, err)
	}
	return locales.E("oauth.nonsense")
}

func refusalIn(err error) (refusal, bool) {
	failure, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return refusal{}, false
	}
	return refusal{status: failure.Response.StatusCode, Code: failure.ErrorCode, Description: failure.ErrorDescription}, true
}
