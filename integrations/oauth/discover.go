package oauth

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"errand/locales"
)

// Discover learns how to sign in to a server. Given no challenge, it asks the
// server for one. It guesses endpoints only if there is plainly no metadata,
// never during an outage, which would pass for a change of issuer.
func (c Client) Discover(ctx context.Context, serverURL string, challenge Challenge, quirks Quirks) (Provider, error) {
	server := webURL(serverURL)
	if server == nil {
		return Provider{}, locales.E("oauth.bad_url")
	}
	var err error
	if challenge == (Challenge{}) {
		if challenge, err = c.probe(ctx, serverURL); err != nil {
			return Provider{}, err
		}
	}
	resource, err := c.resourceMetadata(ctx, server, challenge.ResourceMetadata)
	if err != nil {
		return Provider{}, err
	}
	name, err := resource.nameFor(server)
	if err != nil {
		return Provider{}, err
	}
	p, err := c.provider(ctx, server, resource.Issuers, quirks)
	if err != nil {
		return Provider{}, err
	}
	p.Resource, p.ServerScopes = name, union(resource.Scopes)
	p.Scopes = firstSet(union(quirks.Scopes), union([]string{challenge.Scope}), p.ServerScopes)
	return p, nil
}

// Written is a provider that publishes nothing, so that an editor has entered its addresses. The vendor may be empty.
func Written(authorizeURL, tokenURL string, vendor Vendor) (Provider, error) {
	p := Provider{Issuer: tokenURL, AuthorizeURL: authorizeURL, TokenURL: tokenURL, Written: true, Vendor: vendor}
	if base, usual := strings.CutSuffix(tokenURL, "/token"); usual && p.vendor() == Google {
		p.RevokeURL = base + "/revoke"
	}
	return p, p.checkEndpoints()
}

// Announced tells whether a server says that it uses OAuth, even if its provider cannot be reached.
func (c Client) Announced(ctx context.Context, serverURL string) bool {
	challenge, err := c.probe(ctx, serverURL)
	if err != nil || challenge.ResourceMetadata != "" {
		return err == nil
	}
	provider, err := c.Discover(ctx, serverURL, challenge, Quirks{SkipPKCECheck: true})
	return err == nil && !provider.Guessed
}

// nameFor keeps a server from asking for tokens that are meant for another.
func (m resourceMetadata) nameFor(server *url.URL) (string, error) {
	if len(m.Resource) == 0 {
		return originOf(server) + server.EscapedPath(), nil
	}
	i := slices.IndexFunc(m.Resource, func(name string) bool { return covers(name, server) })
	if i < 0 {
		return "", locales.E("oauth.other_resource", "Resource", excerpt(m.Resource[0]))
	}
	return m.Resource[i], nil
}

// provider takes the first issuer. A server that names none is its own.
func (c Client) provider(ctx context.Context, server *url.URL, issuers []string, quirks Quirks) (Provider, error) {
	named, implied := originOf(server), len(issuers) == 0
	if !implied {
		named = issuers[0]
	}
	issuer := webURL(named)
	if issuer == nil {
		return Provider{}, locales.E("oauth.bad_metadata", "Member", "authorization_servers")
	}
	m, err := c.issuerMetadata(ctx, issuer)
	if err != nil {
		return Provider{}, err
	}
	if m == nil {
		base := originOf(issuer) + pathOf(issuer)
		return Provider{Issuer: named, AuthorizeURL: base + "/authorize", TokenURL: base + "/token", RegisterURL: base + "/register", Guessed: true}, nil
	}
	p := m.provider()
	// Google, for one, is named with a final slash and writes itself without.
	// Entra answers for "common" or a domain with a placeholder or the tenant's id.
	exact := strings.TrimSuffix(m.Issuer, "/") == strings.TrimSuffix(named, "/")
	near := (implied || p.Vendor == Entra) && sameOrigin(webURL(m.Issuer), issuer)
	switch {
	case !exact && !near:
		return Provider{}, locales.E("oauth.other_issuer", "Named", excerpt(named), "Found", excerpt(m.Issuer))
	case !slices.Contains(m.PKCEMethods, "S256") && !quirks.SkipPKCECheck && !p.habits().hidesPKCE:
		return Provider{}, locales.E("oauth.no_pkce")
	}
	return p, p.checkEndpoints()
}

func (p Provider) checkEndpoints() error {
	// The browser goes to the authorize endpoint, so the egress rules never see
	// it. It may be plain HTTP only if they let the issuer be.
	authorize := webURL(p.AuthorizeURL)
	var member string
	switch {
	case authorize == nil || authorize.Scheme == "http" && !strings.HasPrefix(p.Issuer, "http:"):
		member = "authorization_endpoint"
	case webURL(p.TokenURL) == nil:
		member = "token_endpoint"
	default:
		return nil
	}
	return locales.E("oauth.bad_metadata", "Member", member)
}

func (m *issuerMetadata) provider() Provider {
	optional := func(address string) string {
		if webURL(address) == nil {
			return ""
		}
		return address
	}
	return Provider{
		Issuer: m.Issuer, AuthorizeURL: m.AuthorizeURL, TokenURL: m.TokenURL,
		RegisterURL: optional(m.RegisterURL), RevokeURL: optional(m.RevokeURL), UserInfoURL: optional(m.UserInfoURL),
		ExtraScopes: among(extraScopes, m.Scopes), AuthMethods: m.AuthMethods, Prompts: m.Prompts,
		TakesDocuments: m.TakesDocuments, NamesItself: m.NamesItself,
		Vendor: cmp.Or(vendorAt(m.AuthorizeURL), m.vendor()),
	}
}
