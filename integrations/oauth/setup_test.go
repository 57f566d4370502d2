package oauth_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

// Nothing is ever sent to this address: tests read the redirect and stop.
const redirectURL = "https://errand.example/oauth/callback"

var deskGuard = oauthfake.Guard{
	MCP:        mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find"}, {Name: "close"}}},
	Scopes:     []string{"read"},
	ToolScopes: map[string]string{"close": "write"},
}

var enteredApp = oauthfake.App{ID: "errand app", Secret: "s3cret:+/ü", RedirectURLs: []string{redirectURL}}

func clientFor(t testing.TB, allowed ...string) oauth.Client {
	guard, err := egress.New(allowed)
	require.NoError(t, err)
	t.Cleanup(guard.Client().CloseIdleConnections)
	return oauth.Client{HTTP: guard.Client()}
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// An integration is what a caller of the package would store for one server.
type integration struct {
	t        *testing.T
	client   oauth.Client
	desk     *oauthfake.Server
	approve  func(authorizeURL, person string) *url.URL
	self     oauth.Self
	quirks   oauth.Quirks
	provider oauth.Provider
	app      oauth.App
}

func newIntegration(t *testing.T, desk *oauthfake.Server, issuerAddress string, approve func(string, string) *url.URL) *integration {
	in := &integration{t: t, desk: desk, approve: approve, client: clientFor(t, desk.Address, issuerAddress), self: oauth.Self{RedirectURL: redirectURL}}
	var err error
	in.provider, err = in.client.Discover(t.Context(), desk.URL, oauth.Challenge{}, oauth.Quirks{})
	require.NoError(t, err)
	return in
}

func discovered(t *testing.T, options oauthfake.Options, guard oauthfake.Guard) (*oauthfake.Issuer, *integration) {
	issuer := oauthfake.Start(t, options)
	return issuer, newIntegration(t, issuer.Protect(guard), issuer.Address, issuer.Approve)
}

// ready has an app: the first of those made by hand, or else a registered one.
func ready(t *testing.T, options oauthfake.Options) (*oauthfake.Issuer, *integration) {
	issuer, in := discovered(t, options, deskGuard)
	if len(options.Apps) == 0 {
		in.enrol()
	} else {
		in.app = oauth.App{ID: options.Apps[0].ID, Secret: options.Apps[0].Secret, Issuer: issuer.URL, Origin: oauth.Entered}
	}
	return issuer, in
}

func (in *integration) enrol() {
	in.t.Helper()
	var err error
	in.app, err = in.client.Enrol(in.t.Context(), in.provider, in.self)
	require.NoError(in.t, err)
}

func newRequest(scopes ...string) oauth.Request {
	return oauth.Request{State: rand.Text(), Verifier: oauth2.GenerateVerifier(), Scopes: scopes}
}

func (in *integration) authorizeURL(request oauth.Request) string {
	return oauth.AuthorizeURL(in.provider, in.app, in.self, in.quirks, request)
}

func (in *integration) finish(request oauth.Request, callback *url.URL) (oauth.Token, error) {
	code, err := oauth.CheckCallback(in.provider, callback.Query())
	if err != nil {
		return oauth.Token{}, err
	}
	return in.client.Exchange(in.t.Context(), in.provider, in.app, in.self, in.quirks, request, code)
}

func (in *integration) trySignIn(person string, request oauth.Request) (oauth.Token, error) {
	return in.finish(request, in.approve(in.authorizeURL(request), person))
}

func (in *integration) signIn(person string, scopes ...string) oauth.Token {
	in.t.Helper()
	token, err := in.trySignIn(person, newRequest(scopes...))
	require.NoError(in.t, err)
	return token
}

func (in *integration) tryRefresh(token oauth.Token) (oauth.Token, error) {
	return in.client.Refresh(in.t.Context(), in.provider, in.app, in.quirks, token)
}

func (in *integration) refresh(token oauth.Token) oauth.Token {
	in.t.Helper()
	token, err := in.tryRefresh(token)
	require.NoError(in.t, err)
	return token
}

func (in *integration) call(token oauth.Token, tool string) error {
	return in.callAt(in.desk.URL, token, tool)
}

func (in *integration) callAt(address string, token oauth.Token, tool string) error {
	k := mcp.New(mcp.Options{})
	defer k.Close()
	conn := kind.Conn{URL: address, Client: in.client.HTTP, Token: func(context.Context) (string, error) { return token.Access, nil }}
	_, err := k.Call(in.t.Context(), conn, kind.Tool{Name: tool}, nil)
	return err
}

func (in *integration) known() bool {
	in.t.Helper()
	known, err := in.client.Known(in.t.Context(), in.provider, in.app)
	require.NoError(in.t, err)
	return known
}

// outcomeOf is nil for an error that is no verdict on a grant or an app.
func outcomeOf(err error) error {
	for _, outcome := range []error{
		oauth.ErrGrantEnded, oauth.ErrClientUnknown, oauth.ErrAdminConsent, oauth.ErrDenied, oauth.ErrNeedsApp, oauth.ErrNoOAuth, oauth.ErrNoRevocation,
	} {
		if errors.Is(err, outcome) {
			return outcome
		}
	}
	return nil
}

// A page is a scripted server's answer. HERE in its body becomes that server's origin.
type page struct {
	status      int
	contentType string
	body        string
}

func document(body string) page { return page{http.StatusOK, "application/json", body} }

// site serves pages by path, and 404 elsewhere.
func site(t testing.TB, pages map[string]page) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		p, found := pages[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", p.contentType)
		w.WriteHeader(p.status)
		_, _ = io.WriteString(w, strings.ReplaceAll(p.body, "HERE", "http://"+r.Host))
	})
}

// scripted is an integration whose issuer answers with fixed pages.
func scripted(t *testing.T, pages map[string]page) *integration {
	origin := site(t, pages)
	return &integration{
		t: t, client: clientFor(t, "127.0.0.1"), self: oauth.Self{RedirectURL: redirectURL},
		provider: oauth.Provider{Issuer: issuerName, TokenURL: origin + "/token", RegisterURL: origin + "/register", RevokeURL: origin + "/revoke", UserInfoURL: origin + "/me"},
		app:      oauth.App{ID: "app", Issuer: issuerName, Origin: oauth.Registered},
	}
}

const issuerName = "https://id.example"
