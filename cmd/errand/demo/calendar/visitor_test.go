package calendar

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

const (
	ana, ben = "ana@example.com", "ben@example.com"
	// Nothing listens there: redirects are read, not followed.
	callback = "http://127.0.0.1:1/callback?from=calendar"
)

var browser = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// visit is an app that knew only the MCP address, and has registered itself.
type visit struct {
	oauth2.Config
	t        *testing.T
	endpoint string
	verifier string
	elapsed  atomic.Int64
	issuer   struct {
		Issuer    string `json:"issuer"`
		Authorize string `json:"authorization_endpoint"`
		Token     string `json:"token_endpoint"`
		Register  string `json:"registration_endpoint"`
		Revoke    string `json:"revocation_endpoint"`
		UserInfo  string `json:"userinfo_endpoint"`
	}
}

// newVisit makes a new provider for each request, so that every test also shows
// that what it relies on survives a restart.
func newVisit(t *testing.T) *visit {
	v, file := &visit{t: t, verifier: oauth2.GenerateVerifier()}, filepath.Join(t.TempDir(), "calendar.json")
	now := func() time.Time {
		return time.Date(2030, 3, 31, 8, 0, 0, 0, time.UTC).Add(time.Duration(v.elapsed.Load()))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		provider{store: &store{path: file}, now: now}.routes().ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	v.endpoint = server.URL + Path
	v.discover()
	return v
}

func (v *visit) discover() {
	challenge := v.send(http.MethodPost, v.endpoint, "", "")
	require.Equal(v.t, http.StatusUnauthorized, challenge.status)
	var resource struct {
		Resource string   `json:"resource"`
		Issuers  []string `json:"authorization_servers"`
		Scopes   []string `json:"scopes_supported"`
	}
	v.read(regexp.MustCompile(`resource_metadata="(.*?)"`).FindStringSubmatch(challenge.header.Get("WWW-Authenticate"))[1], &resource)
	require.Equal(v.t, v.endpoint, resource.Resource)
	issuer, err := url.Parse(resource.Issuers[0])
	require.NoError(v.t, err)
	v.read("http://"+issuer.Host+"/.well-known/oauth-authorization-server"+issuer.Path, &v.issuer)
	require.Equal(v.t, issuer.String(), v.issuer.Issuer)
	v.Config = oauth2.Config{
		ClientID: v.register(), RedirectURL: callback, Scopes: resource.Scopes,
		Endpoint: oauth2.Endpoint{AuthURL: v.issuer.Authorize, TokenURL: v.issuer.Token, AuthStyle: oauth2.AuthStyleInParams},
	}
}

func (v *visit) register() string {
	var app struct {
		ID string `json:"client_id"`
	}
	answer := v.send(http.MethodPost, v.issuer.Register, "", `{"client_name":"<Errand>","redirect_uris":["`+callback+`"]}`)
	require.Equal(v.t, http.StatusCreated, answer.status)
	require.NoError(v.t, json.Unmarshal([]byte(answer.body), &app))
	return app.ID
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (v *visit) send(method, address, token, body string) answer {
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, strings.NewReader(body))
	require.NoError(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := browser.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	return answer{response.StatusCode, response.Header, string(content)}
}

func (v *visit) read(address string, into any) {
	require.NoError(v.t, json.Unmarshal([]byte(v.send(http.MethodGet, address, "", "").body), into))
}

func (v *visit) pageURL(options ...oauth2.AuthCodeOption) string {
	usual := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(v.verifier), oauth2.SetAuthURLParam("resource", v.endpoint)}
	return v.AuthCodeURL("the-state", append(usual, options...)...)
}

// choose presses a button of the page, and returns what the app is told.
func (v *visit) choose(email string, options ...oauth2.AuthCodeOption) url.Values {
	back, err := url.Parse(v.send(http.MethodPost, v.pageURL(options...), "", "account="+url.QueryEscape(email)).header.Get("Location"))
	require.NoError(v.t, err)
	told := back.Query()
	require.Equal(v.t, []string{"calendar", "the-state", v.issuer.Issuer}, []string{told.Get("from"), told.Get("state"), told.Get("iss")})
	return told
}

func (v *visit) exchange(code string, options ...oauth2.AuthCodeOption) (*oauth2.Token, error) {
	return v.Exchange(v.t.Context(), code, append([]oauth2.AuthCodeOption{oauth2.VerifierOption(v.verifier)}, options...)...)
}

func (v *visit) signIn(email string, options ...oauth2.AuthCodeOption) *oauth2.Token {
	token, err := v.exchange(v.choose(email, options...).Get("code"))
	require.NoError(v.t, err)
	return token
}

func (v *visit) refresh(old *oauth2.Token) (*oauth2.Token, error) {
	return v.TokenSource(v.t.Context(), &oauth2.Token{RefreshToken: old.RefreshToken}).Token()
}

func (v *visit) userInfo(token *oauth2.Token) answer {
	return v.send(http.MethodGet, v.issuer.UserInfo, token.AccessToken, "")
}

func (v *visit) pass(d time.Duration) { v.elapsed.Add(int64(d)) }
