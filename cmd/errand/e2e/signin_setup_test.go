package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/integrations/oauth/oauthfake"
)

const (
	findEvents = `use calendar_find {}`
	bookEvent  = `use calendar_book {}`
	toProvider = "Continue to sign in"
)

var calendarGuard = oauthfake.Guard{
	MCP:    mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find", ReadOnly: true}, {Name: "book"}}},
	Scopes: []string{"read"},
}

// campus is an office with a calendar that takes OAuth.
type campus struct {
	*harness.Office
	t        *testing.T
	issuer   *oauthfake.Issuer
	calendar *oauthfake.Server
	olga     *harness.Person
}

func calendarAt(url, more string) string {
	return fmt.Sprintf("integrations: [{name: calendar, title: Calendar, url: %q, share: [everyone], %s}]", url, more)
}

func calendarWith(more string) string { return "integrations: [{name: calendar, " + more + "}]" }

func newCampus(t *testing.T, o *harness.Office, options oauthfake.Options, guard oauthfake.Guard) *campus {
	c := &campus{Office: o, t: t, issuer: oauthfake.Start(t, options), olga: o.AddPerson(slackfake.User{Email: "olga@example.com", Name: "Olga"})}
	c.calendar = c.issuer.Protect(guard)
	o.Allow(c.issuer.Address)
	o.Allow(c.calendar.Address)
	return c
}

func (c *campus) open() *campus {
	c.Open(calendarAt(c.calendar.URL, "auth: {type: oauth}"))
	c.Slack.WaitPost(slackfake.In(c.olga.Channel), slackfake.Containing("only this machine can open"))
	return c
}

func startCampus(t *testing.T, settings ...string) *campus {
	return newCampus(t, harness.New(t, settings...), oauthfake.Options{}, calendarGuard).open()
}

// promptIn returns the only post that offers to connect.
func promptIn(t *testing.T, posts []slackfake.Post) slackfake.Post {
	t.Helper()
	var found []slackfake.Post
	for _, post := range posts {
		if slackfake.WithButton("connect")(post) {
			found = append(found, post)
		}
	}
	return harness.Only(t, found)
}

func linkOf(card slackfake.Post) string { return card.Button("connect", "").URL }

// signIn follows a card's link, and signs in at the provider under a name.
func (c *campus) signIn(browser *harness.Browser, card slackfake.Post, name string) harness.Page {
	c.t.Helper()
	authorize := browser.Open(linkOf(c.Now(card))).Press(toProvider).Away
	return browser.Open(c.issuer.Approve(authorize, name).String())
}

// connect has a person sign in as themselves.
func (c *campus) connect(person *harness.Person, name string) {
	c.t.Helper()
	require.Contains(c.t, c.signIn(c.NewBrowser(), promptIn(c.t, person.Says("connect calendar")), name).Text, "is connected as "+name)
	c.Settle()
}

var sixDigits, anAddress = regexp.MustCompile(`\b\d{6}\b`), regexp.MustCompile(`http\S+`)

func textOf(posts []slackfake.Post) (text string) {
	for _, post := range posts {
		text += post.Text + "\n"
	}
	return text
}
