package sso

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"errand/locales"
)

const discoveryPath = "/.well-known/openid-configuration"

// endpoints are stored with the settings, so the secret goes only where it went when an admin saved them.
type endpoints struct {
	oidc.ProviderConfig
	Scopes      []string `json:"scopes_supported"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	NamesItself bool     `json:"authorization_response_iss_parameter_supported"`
}

func discover(ctx context.Context, issuer string) (e endpoints, err error) {
	found, err := oidc.NewProvider(ctx, issuer)
	if mismatch, other := errors.AsType[*oidc.IssuerMismatchError](err); other {
		return e, locales.E("sso.other_issuer", "Issuer", excerpt(mismatch.Discovered))
	} else if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return e, unreachable(issuer, err)
	}
	noMetadata := locales.E("sso.no_metadata", "Address", strings.TrimSuffix(issuer, "/")+discoveryPath)
	if err != nil || found.Claims(&e) != nil {
		return e, noMetadata
	}
	for _, address := range []string{e.AuthURL, e.TokenURL, e.JWKSURL} {
		if !isAddress(address) || strings.HasPrefix(issuer, "https:") && !strings.HasPrefix(address, "https:") {
			return e, noMetadata
		}
	}
	// Only a key pair proves who signed.
	e.Algorithms = slices.DeleteFunc(e.Algorithms, func(name string) bool { return name == "none" || strings.HasPrefix(name, "HS") })
	return e, nil
}

// tryApp redeems a made-up code, which most providers refuse differently for an app they don't know.
func (p *Provider) tryApp(ctx context.Context, publicURL string) error {
	_, err := p.config(publicURL).Exchange(ctx, "errand-check", oauth2.VerifierOption(oauth2.GenerateVerifier()))
	if refusal, answered := errors.AsType[*oauth2.RetrieveError](err); answered && disownsApp(refusal) {
		return locales.E("sso.app_refused", "Provider", p.Title(), "Answer", p.quote(refusal.ErrorCode, refusal.ErrorDescription))
	} else if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return unreachable(p.endpoints.TokenURL, err)
	}
	return nil
}

func disownsApp(refusal *oauth2.RetrieveError) bool {
	return slices.Contains([]string{"invalid_client", "unauthorized_client", "invalid_client_id", "bad_client_secret"}, refusal.ErrorCode)
}
