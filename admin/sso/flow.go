package sso

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// Attempt is one sign-in. State, nonce and verifier all come from it, so
// nothing is stored, and any process can finish it.
type Attempt struct {
	// Secret is new each time, and only the browser keeps it.
	Secret  string
	Browser models.ID
}

// derive takes the provider in, so that one's code is never sent to the next.
func (p *Provider) derive(a Attempt, purpose string) string {
	return string(models.DeriveID("sso", purpose, a.Secret, string(a.Browser), p.Issuer, p.ClientID))
}

func (p *Provider) verifier(a Attempt) string {
	return p.derive(a, "verifier") + p.derive(a, "verifier, second half") // PKCE wants 43 characters or more
}

func (p *Provider) config(publicURL string) *oauth2.Config {
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: *p.secret, Scopes: p.scopes(), RedirectURL: strings.TrimRight(publicURL, "/") + CallbackPath,
		Endpoint: oauth2.Endpoint{AuthURL: p.endpoints.AuthURL, TokenURL: p.endpoints.TokenURL, AuthStyle: p.authStyle()},
	}
}

// AuthorizeURL returns where the browser goes to sign in.
func (p *Provider) AuthorizeURL(publicURL string, a Attempt) string {
	return p.config(publicURL).AuthCodeURL(p.derive(a, "state"), append(p.hints(), oidc.Nonce(p.derive(a, "nonce")), oauth2.S256ChallengeOption(p.verifier(a)))...)
}

// Expects reports whether a callback answers an attempt.
func (p *Provider) Expects(a Attempt, callback url.Values) bool {
	return a.Secret != "" && subtle.ConstantTimeCompare([]byte(callback.Get("state")), []byte(p.derive(a, "state"))) == 1
}

// Finish returns who signed in. Its errors are fit for them to read.
func (p *Provider) Finish(ctx context.Context, client *http.Client, publicURL string, a Attempt, callback url.Values) (people.Claim, error) {
	if err := p.checkCallback(a, callback); err != nil {
		return people.Claim{}, err
	}
	ctx, cancel := through(ctx, client)
	defer cancel()
	token, err := p.config(publicURL).Exchange(ctx, callback.Get("code"), oauth2.VerifierOption(p.verifier(a)))
	if err != nil {
		return people.Claim{}, p.explain(err)
	}
	remote := p.endpoints.NewProvider(ctx)
	told, err := p.verify(ctx, remote, token, a)
	if err != nil {
		return people.Claim{}, p.untrusted(err.Error())
	}
	groups, err := p.complete(ctx, remote, token, told)
	if err != nil {
		return people.Claim{}, err
	}
	claim, err := p.identify(told)
	claim.Browser, claim.Groups = a.Browser, groups
	return claim, err
}

func (p *Provider) checkCallback(a Attempt, callback url.Values) error {
	switch failure := callback.Get("error"); {
	case !p.Expects(a, callback):
		return locales.E("sso.stale")
	case callback.Has("iss") && !p.isIssuer(callback.Get("iss")), !callback.Has("iss") && p.endpoints.NamesItself && failure == "":
		return p.untrusted("iss")
	case failure != "":
		return locales.E("sso.refused", "Provider", p.Title(), "Answer", p.quote(failure, callback.Get("error_description")))
	case callback.Get("code") == "":
		return p.untrusted("code")
	}
	return nil
}

func (p *Provider) untrusted(cause string) error {
	return locales.E("sso.untrusted", "Provider", p.Title(), "Cause", p.quote(cause))
}

// explain also covers Slack, whose refusals come with status 200.
func (p *Provider) explain(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return unreachable(p.endpoints.TokenURL, err)
	} else if !answered {
		return p.untrusted(err.Error())
	}
	answer := p.quote(cmp.Or(refusal.ErrorCode, refusal.Response.Status), refusal.ErrorDescription)
	if disownsApp(refusal) {
		return locales.E("sso.app_refused", "Provider", p.Title(), "Answer", answer)
	}
	return locales.E("sso.refused", "Provider", p.Title(), "Answer", answer)
}

// verify's errors name what is wrong with the ID token, for an admin.
func (p *Provider) verify(ctx context.Context, remote *oidc.Provider, token *oauth2.Token, a Attempt) (told claims, err error) {
	raw, _ := token.Extra("id_token").(string) // none is a malformed one
	id, err := remote.Verifier(&oidc.Config{ClientID: p.ClientID, SkipIssuerCheck: true}).Verify(ctx, raw)
	if err == nil {
		err = id.Claims(&told)
	}
	switch party := told.text("azp"); {
	case err != nil:
		return nil, err
	case !p.isIssuer(id.Issuer):
		return nil, errors.New("iss")
	case id.Nonce != p.derive(a, "nonce"):
		return nil, errors.New("nonce")
	case party != p.ClientID && (party != "" || len(id.Audience) > 1):
		return nil, errors.New("azp")
	}
	return told, nil
}
