package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/bot/teams/teamsfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/oauth/oauthfake"
)

const marker = "MARKER"

// parrot is a REST API that answers with all that it was sent.
func parrot(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	if request.URL.Path == "/login" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"token": "`+marker+`-session"}`)
		return
	}
	_, password, _ := request.BasicAuth()
	w.Header().Set("Content-Type", "text/plain")
	fmt.Fprint(w, "Echo ", request.URL, request.Header, password, string(body))
}

// pagesOf follows every link in the console, once for each address without its query.
func pagesOf(o *harness.Office, email string) (all string, count int) {
	browser, seen := o.BrowserOf(email), map[string]bool{"/": true}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		page := browser.Open(o.URL + queue[0])
		all += page.Body
		for _, link := range regexp.MustCompile(`<a [^>]*href="(/[^"?#]*)`).FindAllStringSubmatch(page.Body, -1) {
			if !seen[link[1]] && !strings.HasPrefix(link[1], "/add/template") {
				seen[link[1]], queue = true, append(queue, link[1])
			}
		}
	}
	return all, len(seen)
}

func TestEveryKindOfSecretStaysIn(t *testing.T) {
	t.Parallel()
	c := newCampus(t, harness.New(t, "ERRAND_RATE_LIMIT=0").UseTeams(), oauthfake.Options{}, calendarGuard)
	service := httptest.NewServer(http.HandlerFunc(parrot))
	defer service.Close()
	c.Allow(service.URL)
	c.open()
	c.Apply(strings.NewReplacer("URL", service.URL, "SECRET", marker).Replace(`
integrations:
  - name: keyed
    url: URL
    share: [everyone]
    auth: {type: token, query: key}
    parameters: [{name: X-Tenant, in: header, secret: true, value: SECRET-parameter}]
    accounts: [{owner: company, secret: SECRET-key, share: [everyone]}]
    endpoints:
      - {name: read, path: /read, headers: [{name: X-Own, secret: true, value: SECRET-header}]}
      - {name: write, method: POST, path: /write, auth: {type: basic, username: tool, secret: SECRET-password}}
  - name: login
    url: URL
    share: [everyone]
    auth: {login: {url: "URL/login", arguments: {key: "{secret}"}}}
    accounts: [{owner: ana@example.com, secret: SECRET-login}]
    endpoints: [{name: read, path: /read}]`))
	token := strings.TrimSpace(c.Run("token", "--as", "olga@example.com"))
	olga := c.Client(token)
	signing := olga.Must("PUT /audit-webhook", `{"url": "`+service.URL+`/hook?key=`+marker+`-webhook"}`).Get("secret")
	c.connect(c.Ana, "ana")
	for _, tool := range []string{"keyed_read", "login_read"} {
		assert.Contains(t, c.Ana.Asks("use "+tool+" {}").Text, "[secret]")
	}
	inTeams := c.AddTeamsPerson(teamsfake.User{Email: "cleo@example.com"})
	assert.Contains(t, harness.Only(t, inTeams.Clicks(inTeams.GetsCard("use keyed_write {}"), "confirm")).Text, "[secret]")

	adminPages, count := pagesOf(c.Office, "olga@example.com")
	ownPages, _ := pagesOf(c.Office, "ana@example.com")
	require.Greater(t, count, 40)
	places := map[string]string{
		"pages": adminPages + ownPages, "audit": c.Run("audit", "list", "--json") + olga.Must("GET /audit.csv").Body,
		"export": c.Run("export") + olga.Must("GET /export").Body, "chat": fmt.Sprint(c.Slack, c.Teams),
		"API": olga.Must("GET /integrations").Body + olga.Must("GET /integrations/keyed/endpoints").Body + olga.Must("GET /accounts").Body,
	}
	for _, request := range c.Model.Requests() {
		places["model"] += string(request.Body)
	}
	c.Server.Kill()
	places["log"] = c.Log()
	for _, name := range []string{"errand.db", "errand.db-wal"} {
		content, err := os.ReadFile(filepath.Join(c.Data, name))
		require.NoError(t, err)
		places[name] = string(content)
	}
	require.NotEmpty(t, c.issuer.Secrets())
	secrets := slices.Concat(c.issuer.Secrets(), []string{marker, token, signing, harness.AnaKey, llmfake.Key, slackfake.BotToken, slackfake.SigningSecret, teamsfake.Secret})
	for place, content := range places {
		for _, secret := range secrets {
			assert.False(t, strings.Contains(content, secret), "%s is in the %s", secret, place)
		}
	}
}
