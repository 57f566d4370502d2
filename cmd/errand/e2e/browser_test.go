package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

func TestSignInWithARealBrowserAndARealIssuer(t *testing.T) {
	t.Parallel()
	o, issuer, browser := harness.New(t), peers.StartIssuer(t, peers.IssuerOptions{}), peers.StartChromium(t)
	calendar := issuer.Protect(calendarGuard)
	o.Allow(issuer.Address)
	o.Allow(calendar.Address)
	o.Open(calendarAt(calendar.URL, "auth: {type: oauth}"))
	signInAs := func(name string) {
		browser.Press(toProvider)
		browser.Type("login", name)
		browser.Type("password", "any")
		browser.Press("Sign-in")
		browser.Press("Continue")
	}

	browser.Open(linkOf(promptIn(t, o.Ana.Says("connect calendar"))))
	browser.Look("connect")
	signInAs("anna")
	code := sixDigits.FindString(browser.Await("One last step"))
	browser.Look("code")
	o.Ana.Says(code)
	browser.Await("Calendar is connected")
	browser.Look("connected")

	for range 3 { // each call needs the refresh token that the last one got
		assert.Contains(t, o.Ana.Asks(findEvents).Text, "find ran")
		calls := calendar.Calls()
		issuer.Reject(calls[len(calls)-1].Token)
	}
	assert.Equal(t, []string{"anna", "anna", "anna"}, calendar.Callers())

	browser.Open(linkOf(promptIn(t, o.Ana.Says("connect calendar as Rooms"))))
	signInAs("anna")
	browser.Await("Is this the right identity?")
	browser.Look("review")
	browser.Press("Use this identity")
	browser.Await("Calendar is connected")
	assert.Contains(t, o.Ana.Asks("account calendar/rooms remove").Text, "ended at the provider")
}

func TestEnterAKeyWithARealBrowser(t *testing.T) {
	t.Parallel()
	o, browser := harness.New(t), peers.StartChromium(t)
	o.Open(forEveryone, "people: [{email: cleo@example.com, language: de}]")
	browser.Open(o.URL)
	browser.Look("signed-out")
	link := strings.TrimSpace(o.Run("link", "--as", "cleo@example.com"))
	browser.Open(link)
	browser.Look("home-unconnected")
	o.Cleo.Says(readTicket)

	browser.Press("Verbinden")
	browser.Type("secret", "wrong-key")
	browser.Press("Verbinden")
	browser.Await("Helpdesk hat das abgelehnt")
	browser.Look("key")
	browser.Type("secret", "Bearer "+harness.TeamKey)
	browser.Press("Verbinden")
	browser.Await("Helpdesk ist verbunden")

	o.Slack.WaitPost(slackfake.In(o.Cleo.Channel), slackfake.Containing("Printer on fire"))
	o.Apply(helpdeskWith(`accounts: [{owner: company, name: Front desk, secret: "${ANA_KEY}", share: [everyone]}]`))
	browser.Open(o.URL)
	browser.Press("Helpdesk")
	browser.Press("Testen")
	browser.Await("4 Werkzeuge")
	browser.Look("home")
	browser.Open(link)
	browser.Await("wurde schon benutzt")
	browser.Look("refused")
}

func TestTheDemoSignsInToItsCalendar(t *testing.T) {
	t.Parallel()
	o, browser := harness.New(t, harness.NoModel, "ERRAND_EGRESS_ALLOW="), peers.StartChromium(t)
	o.Data += "-demo"
	o.Serve("--demo")

	chat := o.Try("", "chat", "--demo", "connect calendar")
	assert.Equal(t, 3, chat.Status)
	browser.Open(anAddress.FindString(chat.Stdout))
	browser.Press(toProvider)
	browser.Look("demo-issuer")
	browser.Press("ana@example.com")
	browser.Await("Calendar is connected as ana@example.com")
	assert.Contains(t, o.Run("tools", "--demo"), "calendar_")
}
