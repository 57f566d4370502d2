package oauth_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/egress"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

const (
	aboutServer = "/.well-known/oauth-protected-resource"
	aboutIssuer = "/.well-known/oauth-authorization-server"
	aboutOpenID = "/.well-known/openid-configuration"
)

func serverPage(resource, issuer string) page {
	return document(`{"resource":"` + resource + `","authorization_servers":["` + issuer + `"]}`)
}

// issuerPage takes members that replace the usual ones.
func issuerPage(issuer string, members ...string) page {
	return document(`{` + strings.Join(append([]string{`"issuer":"` + issuer + `"`, `"authorization_endpoint":"HERE/a"`,
		`"token_endpoint":"HERE/t"`, `"code_challenge_methods_supported":["S256"]`}, members...), ",") + `}`)
}

func discover(t *testing.T, server string, challenge oauth.Challenge) (oauth.Provider, error) {
	return clientFor(t, "127.0.0.1").Discover(t.Context(), server, challenge, oauth.Quirks{})
}

func TestSignInWhereverTheMetadataIs(t *testing.T) {
	for name, c := range map[string]struct {
		listing oauthfake.Listing
		guessed bool
	}{
		"named by the challenge": {listing: oauthfake.InChallenge},
		"at the path":            {listing: oauthfake.AtPath},
		"only at the root":       {listing: oauthfake.AtRoot},
		"only the issuer's":      {listing: oauthfake.Unlisted},
		"none":                   {oauthfake.Unlisted, true},
	} {
		t.Run(name, func(t *testing.T) {
			guard := deskGuard
			guard.Path, guard.Listing, guard.OnIssuersHost = "/api/mcp", c.listing, c.listing == oauthfake.Unlisted
			_, in := discovered(t, oauthfake.Options{NoMetadata: c.guessed}, guard)
			assert.Equal(t, c.guessed, in.provider.Guessed)
			in.enrol()
			assert.NoError(t, in.call(in.signIn("ana"), "find"))
		})
	}
}

func TestOrderOfServerMetadata(t *testing.T) {
	pages := map[string]page{}
	for _, path := range []string{aboutServer, aboutServer + "/mcp", "/named"} {
		pages[path] = serverPage("HERE/mcp", "HERE/from"+path)
		origin := site(t, pages)
		p, err := discover(t, origin+"/mcp?key=k", oauth.Challenge{ResourceMetadata: origin + "/named"})
		require.NoError(t, err)
		assert.Equal(t, origin+"/from"+path, p.Issuer)
	}
}

func TestOrderOfIssuerMetadata(t *testing.T) {
	pages := map[string]page{aboutServer: serverPage("HERE", "HERE/t1"), aboutIssuer: issuerPage("HERE/t1")}
	p, err := discover(t, site(t, pages)+"/mcp", oauth.Challenge{})
	require.NoError(t, err)
	assert.True(t, p.Guessed, "the root belongs to another tenant")

	for _, path := range []string{"/t1" + aboutOpenID, aboutOpenID + "/t1", aboutIssuer + "/t1"} {
		pages[path] = issuerPage("HERE/t1", `"token_endpoint":"HERE/from`+path+`"`)
		origin := site(t, pages)
		p, err := discover(t, origin+"/mcp", oauth.Challenge{})
		require.NoError(t, err)
		assert.Equal(t, origin+"/from"+path, p.TokenURL)
	}
}

func TestMetadataIsJudged(t *testing.T) {
	server, issuer := serverPage("HERE/mcp", "HERE"), issuerPage("HERE")
	for name, c := range map[string]struct {
		server, issuer page
		complaint      string
	}{
		"a final slash":          {serverPage("HERE/mcp/", "HERE/"), issuer, ""},
		"members of odd types":   {document(`{"resource":["HERE"],"authorization_servers":"HERE"}`), issuerPage("HERE", `"scopes_supported":7`), ""},
		"a web page":             {page{200, "text/html", "<html>"}, issuer, ""},
		"another host":           {serverPage("https://other.example/mcp", "HERE"), issuer, "another address"},
		"a prefix but no folder": {serverPage("HERE/mc", "HERE"), issuer, "another address"},
		"no resource":            {document(`{"authorization_servers":["HERE"]}`), issuer, `"resource"`},
		"no web issuer":          {serverPage("HERE", "urn:issuer"), issuer, "authorization_servers"},
		"another issuer":         {server, issuerPage("HERE/other"), "the metadata there is for"},
		"no PKCE":                {server, issuerPage("HERE", `"code_challenge_methods_supported":["plain"]`), "PKCE"},
		"a script as a page":     {server, issuerPage("HERE", `"authorization_endpoint":"javascript:alert(1)"`), "authorization_endpoint"},
		"no token endpoint":      {server, issuerPage("HERE", `"token_endpoint":""`), "token_endpoint"},
		"the server's outage":    {page{status: 503}, issuer, "HTTP 503"},
		"the issuer's outage":    {server, page{status: 429}, "HTTP 429"},
	} {
		p, err := discover(t, site(t, map[string]page{aboutServer: c.server, aboutIssuer: c.issuer})+"/mcp", oauth.Challenge{})
		if c.complaint == "" {
			require.NoError(t, err, name)
			assert.False(t, p.Guessed, name)
		} else {
			assert.ErrorContains(t, err, c.complaint, name)
		}
	}
}

func TestEditorCanSkipThePKCECheck(t *testing.T) {
	origin := site(t, map[string]page{aboutIssuer: issuerPage("HERE", `"code_challenge_methods_supported":null`)})
	p, err := clientFor(t, "127.0.0.1").Discover(t.Context(), origin, oauth.Challenge{}, oauth.Quirks{SkipPKCECheck: true})
	require.NoError(t, err)
	assert.Equal(t, "S256", paramsOf(t, p, oauth.App{}, oauth.Quirks{}, newRequest()).Get("code_challenge_method"))
}

func TestServerThatOnlyTakesKeys(t *testing.T) {
	desk := mcpfake.Start(t, mcpfake.Options{Tokens: []string{"key"}})
	p, err := discover(t, desk.URL, oauth.Challenge{})
	require.NoError(t, err)
	_, err = clientFor(t, desk.Address).Enrol(t.Context(), p, oauth.Self{RedirectURL: redirectURL})
	assert.ErrorIs(t, err, oauth.ErrNoOAuth)
}

func TestProbeLeavesNoSession(t *testing.T) {
	desk := mcpfake.Start(t, mcpfake.Options{})
	_, err := discover(t, desk.URL, oauth.Challenge{})
	require.NoError(t, err)
	assert.Equal(t, 1, desk.Handshakes())
	assert.Empty(t, desk.Sessions())
}

func TestProbeFindsTheChallengeOfAnSSEServer(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path != "/sse" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Bearer scope="read"`)
		w.WriteHeader(http.StatusUnauthorized)
	})
	p, err := discover(t, origin+"/sse", oauth.Challenge{})
	require.NoError(t, err)
	assert.Equal(t, []string{"read"}, p.Scopes)
}

func TestDiscoveredAddressesPassTheEgressRules(t *testing.T) {
	var visits atomic.Int32
	unlisted := serve(t, func(http.ResponseWriter, *http.Request) { visits.Add(1) })
	origin := site(t, map[string]page{aboutServer: serverPage("HERE", unlisted)})
	client := clientFor(t, strings.TrimPrefix(origin, "http://"))

	_, err := client.Discover(t.Context(), origin, oauth.Challenge{}, oauth.Quirks{})
	require.ErrorIs(t, err, egress.ErrRefused)
	p := oauth.Provider{TokenURL: unlisted, RegisterURL: unlisted, RevokeURL: unlisted}
	_, err = client.Enrol(t.Context(), p, oauth.Self{})
	require.ErrorIs(t, err, egress.ErrRefused)
	_, err = client.Refresh(t.Context(), p, oauth.App{}, oauth.Quirks{}, oauth.Token{Refresh: "r"})
	require.ErrorIs(t, err, egress.ErrRefused)
	require.ErrorIs(t, client.Revoke(t.Context(), p, oauth.App{}, oauth.Token{Refresh: "r"}), egress.ErrRefused)
	assert.Zero(t, visits.Load())
}
