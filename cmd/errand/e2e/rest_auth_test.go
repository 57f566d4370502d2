package e2e

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/oauth/oauthfake"
)

// sessions is a service that lets in only the token of its newest login, and echoes it.
type sessions struct {
	*harness.Shop
	logins, lifetime, refusal atomic.Int64
}

func (s *sessions) newest() string { return fmt.Sprint("session-", s.logins.Load()) }

func startSessions(o *harness.Office) *sessions {
	s := &sessions{Shop: o.AddShop()}
	s.lifetime.Store(3600_000)
	s.refusal.Store(http.StatusUnauthorized)
	logIn := func(format string, admits func(r *http.Request, body string) bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); !admits(r, string(body)) {
				harness.Reply(w, http.StatusUnauthorized, `{"error":"invalid_client"}`)
				return
			}
			token := fmt.Sprint("session-", s.logins.Add(1))
			http.SetCookie(w, &http.Cookie{Name: "sid", Value: token})
			harness.Reply(w, http.StatusOK, strings.Replace(format, "LIFE", fmt.Sprint(float64(s.lifetime.Load())/1000), 1), token)
		}
	}
	s.Handle("POST /login", logIn(`{"data":{"token":%q,"expires_in":LIFE}}`, func(_ *http.Request, body string) bool {
		return slices.Contains([]string{`{"password":"hunter \"2\"","username":"ana"}`, `{"email":"ana","pass":"hunter \"2\""}`, "code=hunter-key&realm=emea"}, body)
	}))
	s.Handle("POST /token", logIn(`{"access_token":%q,"token_type":"bearer","expires_in":3600}`, func(r *http.Request, body string) bool {
		id, secret, _ := r.BasicAuth()
		return id+" "+secret+" "+body == "app hunter-key grant_type=client_credentials&scope=orders"
	}))
	s.HandleFunc("/orders", func(w http.ResponseWriter, r *http.Request) {
		if shown := r.Header.Get("Authorization") + r.Header.Get("Cookie"); shown == "Bearer "+s.newest() || shown == "sid="+s.newest() {
			harness.Reply(w, http.StatusOK, `{"orders":%q}`, shown)
		} else {
			harness.Reply(w, int(s.refusal.Load()), `{"error":"log in"}`)
		}
	})
	s.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		shown := r.Header.Get("Authorization") + "|" + r.Header.Get("X-Key") + "|" + r.URL.RawQuery + "|" + user + ":" + password
		harness.Reply(w, http.StatusOK, `{"masked":%q,"length":%q}`, shown, fmt.Sprint(len(shown)))
	})
	return s
}

const waysToSignIn = `
integrations:
  - name: fixed
    url: SHOP
    auth: {type: token}
    accounts: [{owner: company, secret: hunter-key, share: [everyone]}]
    endpoints:
      - {name: bearer, path: /echo}
      - {name: open, path: /echo, auth: none}
      - {name: header, path: /echo, auth: {type: token, header: X-Key}}
      - {name: query, path: /echo, auth: {type: token, query: key}}
      - {name: basic, path: /echo, auth: {type: basic, username: bob, secret: hunter-own}}
      - {name: unfit, path: /echo, auth: basic}
      - {name: own_client, path: /orders, auth: {type: client-credentials, token_url: SHOP/token, scopes: [orders], username: app, secret: hunter-key}}
  - name: client
    url: SHOP
    auth: {type: client-credentials, token_url: SHOP/token, scopes: [orders]}
    accounts: [{owner: company, username: app, secret: hunter-key, share: [everyone]}]
    endpoints: &orders [{name: list, path: /orders}, {name: place, method: POST, path: /orders}]
  - name: login
    url: SHOP
    auth: {login: {url: SHOP/login}}
    accounts: &anas [{owner: company, username: ana, secret: 'hunter "2"', share: [everyone]}]
    endpoints: *orders
  - name: tooled
    url: SHOP
    auth: {login: {tool: enter, token: "cookie:sid"}}
    accounts: *anas
    endpoints: [{name: list, path: /orders}, {name: enter, method: POST, path: /login, parameters: [email, pass]}]
  - name: fallback
    url: SHOP
    auth: {type: token, login: {url: SHOP/login, form: true, arguments: {code: "{secret}"}}}
    parameters: [{name: realm, in: login, value: emea}]
    accounts: [{owner: company, secret: hunter-key, share: [everyone]}]
    endpoints: *orders
`

func TestEveryWayOfSigningInToARESTAPI(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	s := startSessions(o)
	o.Open(s.Fill(waysToSignIn))
	assert.Empty(t, s.Take(), "applying a file calls nothing")
	ask := func(tool string) string { return o.Ana.Asks("use " + tool + " {}").Text }
	const login, list = "POST /login", "GET /orders"

	o.Case(t, "fixed methods", func(t *testing.T) {
		for tool, want := range map[string][2]string{
			"bearer": {"Bearer [secret]|||:", "Bearer hunter-key|||:"}, "open": {"|||:", "|||:"}, "header": {"|[secret]||:", "|hunter-key||:"},
			"query": {"||key=[secret]|:", "||key=hunter-key|:"}, "basic": {"Basic [secret]|||bob:[secret]", "Basic Ym9iOmh1bnRlci1vd24=|||bob:hunter-own"},
		} {
			assert.Contains(t, ask("fixed_"+tool), fmt.Sprintf(`{"masked":"%s","length":"%d"}`, want[0], len(want[1])))
		}
		assert.Contains(t, ask("fixed_unfit"), "other credentials")
		assert.Len(t, s.Take(), 5)
	})
	o.Case(t, "a token is kept, and replaced once it is refused", func(t *testing.T) {
		for tool, door := range map[string]string{"client_list": "POST /token", "fixed_own_client": "POST /token", "login_list": login, "tooled_list": login} {
			assert.Contains(t, ask(tool), `[secret]"}`)
			ask(tool)
			s.logins.Add(1)
			assert.Contains(t, ask(tool), `[secret]"}`)
			assert.Equal(t, []string{door, list, list, list, door, list}, s.Take(), tool)
		}
	})
	o.Case(t, "a token is renewed before it is refused", func(t *testing.T) {
		s.lifetime.Store(1)
		s.logins.Add(1) // so that the token from before is refused, and a short-lived one takes its place
		ask("login_list")
		s.Take()
		s.lifetime.Store(3600_000)
		ask("login_list")
		assert.Equal(t, []string{login, list}, s.Take())
	})
	o.Case(t, "a login is no tool", func(t *testing.T) {
		assert.NotContains(t, o.LastPrompt().ToolNames(), "tooled_enter")
		assert.Equal(t, 1, o.Try("", "call", "--as", "ana@example.com", "tooled_enter", "--yes").Status)
		assert.Empty(t, s.Take())
	})
	o.Case(t, "a fixed method falls back once", func(t *testing.T) {
		s.refusal.Store(http.StatusForbidden)
		assert.Contains(t, textOf(o.Ana.Clicks(o.Ana.GetsCard("use fallback_place {}"), "confirm")), "Outcome done")
		ask("fallback_list")
		assert.Equal(t, []string{"POST /orders", login, "POST /orders", list}, s.Take())
		s.logins.Add(1)
		assert.Contains(t, ask("login_list"), "HTTP 403")
		assert.Equal(t, []string{list}, s.Take(), "only a fallback takes a 403 for a reason to log in")
	})
	o.Case(t, "a test of an account logs in anew", func(t *testing.T) {
		olga := o.ClientOf("olga@example.com")
		assert.Contains(t, olga.Must("POST /accounts/"+olga.Must("GET /integrations/login").Get("account_id")+"/test").Body, "The login worked")
		assert.Equal(t, []string{login}, s.Take())
	})
	o.Case(t, "a refused login is the account's fault", func(t *testing.T) {
		o.Apply("integrations: [{name: client, accounts: [{owner: company, secret: hunter-wrong}]}]")
		assert.Contains(t, o.Try("", "call", "--as", "ana@example.com", "client_list").Stderr, "refuse")
		assert.NotContains(t, s.Take(), list)
	})
	o.Case(t, "a new login address pauses the accounts", func(t *testing.T) {
		assert.Contains(t, o.Apply("integrations: [{name: login, auth: {login: {url: 'https://elsewhere.test/login'}}}]").Stderr, "paus")
		assert.NotZero(t, o.Try("", "call", "--as", "ana@example.com", "login_list").Status)
		assert.Empty(t, s.Take())
	})
	everything := o.Log() + o.Slack.String() + string(o.LastPrompt().Body) + o.Run("export") + o.Run("audit", "list", "--json") + strings.Join(o.Column("SELECT tokens FROM login_tokens"), "")
	assert.NotRegexp(t, `hunter|session-\d`, everything)
}

func TestProcessesShareOneLogin(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		s := startSessions(o)
		o.Open(s.Fill(waysToSignIn))
		for logins := range 2 {
			var callers sync.WaitGroup
			for range 2 {
				callers.Go(func() { assert.Zero(t, o.Try("", "call", "--as", "ben@example.com", "login_list").Status) })
			}
			assert.Equal(t, 4, strings.Count(o.Ana.Asks(strings.Repeat("use login_list {}\n", 4)).Text, `"orders"`))
			callers.Wait()
			assert.EqualValues(t, 2*logins+1, s.logins.Load())
			s.logins.Add(1)
		}
	})
}

func TestEachPersonSignsInToARESTAPI(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	c := &campus{Office: o, t: t, issuer: oauthfake.Start(t, oauthfake.Options{NoMetadata: true, RefuseResource: true, Apps: []oauthfake.App{{ID: "app", Secret: "hunter", RedirectURLs: []string{o.URL + "/oauth/callback"}}}})}
	o.Allow(c.issuer.Address)
	shop := o.AddShop()
	shop.HandleFunc("GET /me", func(w http.ResponseWriter, r *http.Request) {
		if person := c.issuer.Introspect(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")).Person; person != "" {
			harness.Reply(w, http.StatusOK, `{"me":%q}`, person)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	o.Open(fmt.Sprintf(`integrations: [{name: crm, url: %q, share: [everyone], endpoints: [{name: me, path: /me}],
  auth: {type: oauth, authorize_url: %q, token_url: %q, client_id: app, client_secret: hunter, scopes: [openid, email, offline_access]}}]`, shop.URL, c.issuer.URL+"/authorize", c.issuer.URL+"/token"))
	for name, person := range map[string]*harness.Person{"ana": o.Ana, "ben": o.Ben} {
		card := promptIn(t, person.Says("use crm_me {}"))
		posts := o.PostsAfter(func() {
			require.Contains(t, c.signIn(o.BrowserOf(name+"@example.com"), card, name).Text, "is connected")
		})
		assert.Contains(t, textOf(posts), `{"me":"`+name+`"}`)
	}
	c.issuer.ExpireAccessTokens()
	assert.Contains(t, o.Ben.Asks("use crm_me {}").Text, `{"me":"ben"}`)
	assert.Equal(t, 1, c.issuer.Refreshes())
}
