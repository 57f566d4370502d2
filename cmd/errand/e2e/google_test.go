package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kinds/google/googlefake"
	"errand/integrations/oauth/oauthfake"
)

func TestGoogleHidesWhatWasDeclinedAndRevokesWithTheLastConnection(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	c := newCampus(t, o, oauthfake.Options{Like: oauthfake.Google, Apps: []oauthfake.App{{ID: "ours", Secret: "s3cret", RedirectURLs: []string{o.URL + "/oauth/callback"}}}}, calendarGuard)
	google := googlefake.New(t, peers.GoogleAPIs(t), func(token string) (string, []string) {
		if access := c.issuer.Introspect(token); access.Person != "" {
			return access.Person + "@example.com", access.Scopes
		}
		return "", nil
	})
	google.User("ana@example.com").Deliver(googlefake.Mail{From: "kim@customer.test", To: "ana@example.com", Subject: "Our order", Text: "Where is it?"})
	o.Allow(google.URL)
	entry := func(name, areas string) string {
		return everyoneGets(name, fmt.Sprintf("template: google-workspace, areas: [%s], url: %q, auth: {client_id: ours, client_secret: s3cret, authorize_url: %q, token_url: %q}",
			areas, google.URL, c.issuer.URL+"/authorize", c.issuer.URL+"/token"))
	}
	o.Open(entry("google", "Mail, tasks"), entry("diary", "calendar"))
	c.Slack.WaitPost(slackfake.In(c.olga.Channel), slackfake.Containing("only this machine can open"))
	assert.NotContains(t, o.Apply(o.Run("export")).Stdout, "google", "an export changes nothing")

	browser := o.BrowserOf("ana@example.com")
	authorize := browser.Open(linkOf(promptIn(t, o.Ana.Says("connect google")))).Press(toProvider).Away
	scopes := slices.DeleteFunc(strings.Split(authorize, "+"), func(scope string) bool { return !strings.Contains(scope, "calendar") })
	assert.Empty(t, scopes, "only the areas' scopes are asked for")
	connected := browser.Open(c.issuer.ApproveWithout(authorize, "ana", "https://www.googleapis.com/auth/tasks").String())
	require.Contains(t, connected.Text, "hidden, as not all access was allowed")
	o.Settle()
	c.issuer.ExpireAccessTokens()
	assert.Contains(t, o.Ana.Asks("use google_mail_search {}").Text, "Our order")
	assert.NotContains(t, fmt.Sprint(o.LastPrompt().Tools), "google_tasks_create")
	assert.Contains(t, o.LastPrompt().System, "has not allowed all access")
	assert.Contains(t, browser.Open(pageOf(o, "google", "")).Text, "no access to: Tasks")

	c.signIn(browser, promptIn(t, o.Ana.Says(`use connect_integration {"name":"google"}`)), "ana")
	o.Settle()
	assert.Contains(t, o.Run("tools", "--as", "ana@example.com"), "google_tasks_create")

	c.signIn(browser, promptIn(t, o.Ana.Says("connect diary")), "ana")
	o.Settle()
	remove := func(name string) string {
		defer o.Settle()
		return o.Apply("integrations: [{name: " + name + ", accounts: [{owner: ana@example.com, remove: true}]}]").Stdout
	}
	assert.Contains(t, remove("diary"), "would also end another connection")
	assert.Contains(t, o.Ana.Asks("use google_mail_search {}").Text, "Our order")
	remove("google")
	assert.Empty(t, c.issuer.Grants())
}
