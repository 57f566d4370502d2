package peers

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth/oauthfake"
)

// IssuerOptions say what oidc-provider issues.
type IssuerOptions struct {
	// Scopes are those that any server can be granted. The default is read and write.
	Scopes []string
	// Lifetime is that of access tokens, in whole seconds. The default is an hour.
	Lifetime time.Duration
	// Callback registers the app "errand", with the secret "errand-secret", for single sign-on. Everybody is in the group Staff.
	Callback string
}

// Issuer is npm's oidc-provider, with registration, resource indicators,
// rotating refresh tokens and revocation.
//
// Its first page takes any name in input[name=login] and any text in
// input[name=password]; its second asks for consent. Both go on with
// button[type=submit], and are refused with a[href$="/abort"]. "ana" has that
// subject, the name "Ana" and the email ana@example.com.
type Issuer struct {
	URL     string
	Address string

	t        testing.TB
	rejected sync.Map
}

// StartIssuer runs oidc-provider on loopback until the test ends.
func StartIssuer(t testing.TB, options IssuerOptions) *Issuer {
	t.Helper()
	base := serve(t, []string{
		nodeWith(t, "oidc-provider"), filepath.Join(folder(), "issuer.mjs"),
		strconv.Itoa(int(cmp.Or(options.Lifetime, time.Hour).Seconds())), cmp.Or(strings.Join(options.Scopes, " "), "read write"), options.Callback,
	})
	return &Issuer{URL: base, Address: strings.TrimPrefix(base, "http://"), t: t}
}

// Protect starts an MCP server that asks the issuer about every token.
func (i *Issuer) Protect(guard oauthfake.Guard) *oauthfake.Server {
	return oauthfake.Protect(i.t, guard, i.URL, i.Introspect)
}

// Reject has the servers behind the issuer take an access token for expired.
func (i *Issuer) Reject(token string) { i.rejected.Store(token, nil) }

// Introspect says what an access token is good for.
func (i *Issuer) Introspect(token string) oauthfake.Access {
	if _, rejected := i.rejected.Load(token); rejected {
		return oauthfake.Access{}
	}
	request, _ := http.NewRequestWithContext(i.t.Context(), http.MethodPost, i.URL+"/token/introspection", // the address is our own
		strings.NewReader(url.Values{"token": {token}}.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth("mcp-server", "mcp-server")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return oauthfake.Access{} // the issuer stops before the servers behind it
	}
	defer response.Body.Close()
	assert.Equal(i.t, http.StatusOK, response.StatusCode, "introspection")
	var told struct{ Sub, Aud, Scope string }
	_ = json.NewDecoder(response.Body).Decode(&told) // the answer about a dead token has none of these
	return oauthfake.Access{Person: told.Sub, Audience: told.Aud, Scopes: strings.Fields(told.Scope)}
}

var pagePrompt = regexp.MustCompile(`name="prompt" value="(\w+)"`)

// Approve fills in the pages without a browser, and returns the callback.
func (i *Issuer) Approve(authorizeURL, person string) *url.URL {
	i.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(i.t, err)
	browser := &http.Client{Jar: jar, CheckRedirect: func(next *http.Request, _ []*http.Request) error {
		if next.URL.Host != i.Address {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := browser.Get(authorizeURL)
	for {
		require.NoError(i.t, err)
		page, _ := io.ReadAll(response.Body) // a cut page has no form
		response.Body.Close()
		if callback, err := response.Location(); err == nil {
			return callback
		}
		prompt := pagePrompt.FindSubmatch(page)
		require.NotNil(i.t, prompt, "no form in %s", page)
		response, err = browser.PostForm(response.Request.URL.String(), url.Values{"prompt": {string(prompt[1])}, "login": {person}, "password": {"any"}})
	}
}
