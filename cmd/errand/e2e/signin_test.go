package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/oauth/oauthfake"
)

func TestARequestGoesOnByItselfAfterASignIn(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		c := newCampus(t, o, oauthfake.Options{}, calendarGuard).open()
		first := promptIn(t, c.Ana.Says(`use connect_integration {"name":"calendar"}`))
		assert.Contains(t, c.LastPrompt().System, "calendar_) [not connected]")
		posts := c.PostsAfter(func() { assert.Contains(t, c.signIn(c.NewBrowser(), first, "ana").Text, "It offers 2 tools") })
		assert.Contains(t, harness.Only(t, posts).Text, "Go on with that request")
		assert.Contains(t, c.LastPrompt().ToolNames(), "calendar_find")

		card := promptIn(t, c.Ben.Says(findEvents+"\n"+bookEvent))
		assert.NotContains(t, textOf(c.Ben.Says(findEvents)), "Connect Calendar", "one card, however many calls wait")
		c.Restart()
		posts = c.PostsAfter(func() { c.signIn(c.NewBrowser(), card, "ben") })

		assert.Contains(t, textOf(posts), "find ran")
		assert.Contains(t, c.Now(card).Text, "Calendar is connected as ben@example.com")
		assert.Empty(t, c.Now(card).Buttons)
		assert.Equal(t, []string{"ben"}, c.calendar.Callers(), "the action still needs its card")
		assert.Contains(t, textOf(c.Ben.Clicks(harness.Only(t, harness.Cards(posts)), "confirm")), "book ran")
		for _, secret := range c.issuer.Secrets() {
			assert.NotContains(t, c.Log()+c.Slack.String()+string(c.LastPrompt().Body)+c.Run("export")+c.Run("audit", "list", "--json"), secret)
		}
	})
}

func TestStopAndNewDropAWaitingRequest(t *testing.T) {
	t.Parallel()
	c := startCampus(t)
	c.connect(c.Ana, "ana")
	for name, person := range map[string]*harness.Person{"ben": c.Ben, "cleo": c.Cleo} {
		card := promptIn(t, person.Says("run calendar_find"))
		person.Asks(map[string]string{"ben": "stop", "cleo": "new"}[name])
		assert.Empty(t, c.PostsAfter(func() { c.signIn(c.NewBrowser(), card, name) }))
	}
	assert.Empty(t, c.calendar.Calls())
}

func TestASignInLinkStaysOutOfTheChannel(t *testing.T) {
	t.Parallel()
	c := startCampus(t)
	for _, text := range []string{"connect calendar", "link", "accounts"} {
		for _, post := range c.PostsAfter(func() { c.Ana.Mention("C0001", text) }) {
			assert.False(t, slackfake.WithButton("share")(post), text)
			assert.Equal(t, post.Channel == c.Ana.Channel, len(post.Buttons) > 0, text)
		}
	}
}

func TestAForwardedLinkConnectsNothing(t *testing.T) {
	t.Parallel()
	c := startCampus(t)
	card := promptIn(t, c.Ana.Says("connect calendar"))

	assert.Contains(t, c.BrowserOf("ben@example.com").Open(linkOf(card)).Text, "made for somebody other")

	code := sixDigits.FindString(c.signIn(c.NewBrowser(), card, "ben").Text)
	require.NotEmpty(t, code)
	assert.Equal(t, "You said: "+code, c.Ben.Asks(code).Text, "a code counts only in its own person's chat")
	for range 4 {
		assert.Contains(t, c.Ana.Asks(strings.Map(func(r rune) rune { return r ^ 1 }, code)).Text, "not the code")
	}
	assert.Contains(t, c.Ana.Asks(strings.Map(func(r rune) rune { return r ^ 1 }, code)).Text, "too often")
	c.Ana.Asks(code)
	assert.Empty(t, c.Column("SELECT id FROM accounts WHERE tokens <> ''"))
}

func TestACodeProvesABrowserOnce(t *testing.T) {
	t.Parallel()
	c := newCampus(t, harness.New(t), oauthfake.Options{NoIdentity: true}, calendarGuard).open()
	browser, card := c.NewBrowser(), promptIn(t, c.Ana.Says("connect Calendar"))
	page := c.signIn(browser, card, "ana")
	code := sixDigits.FindString(page.Text)
	c.Settle()
	assert.Contains(t, c.Now(card).Text, "six-digit code")

	c.Ana.Says("connect calendar") // a newer card takes over the sign-in
	assert.Contains(t, c.Ana.Asks("The code is "+code[:3]+" "+code[3:]).Text, "Calendar is connected")
	assert.Contains(t, browser.Open(page.URL).Text, "Calendar is connected")
	assert.Contains(t, c.NewBrowser().Open(page.URL).Text, "another browser")
	assert.Contains(t, c.signIn(browser, promptIn(t, c.Ana.Says("connect calendar")), "ana").Text, "Calendar is connected")
}

func TestABadWayBackConnectsNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	c := startCampus(t)
	browser, card := c.NewBrowser(), promptIn(t, c.Ana.Says("connect calendar"))
	start := func() string {
		c.Settle()
		return browser.Open(linkOf(c.Now(card))).Press(toProvider).Away
	}
	with := func(callback *url.URL, name, value string) string {
		query := callback.Query()
		query.Set(name, value)
		callback.RawQuery = query.Encode()
		return callback.String()
	}

	assert.Contains(t, browser.Open(with(c.issuer.Approve(start(), "ana"), "state", "other")).Text, "belongs to no sign-in")
	assert.Contains(t, browser.Open(linkOf(card)).Text, "has been used")
	assert.Contains(t, browser.Open(with(c.issuer.Approve(start(), "ana"), "iss", "https://other.example")).Text, "does not show that it came from")
	assert.Contains(t, browser.Open(c.issuer.Refuse(start()).String()).Text, "Nothing was connected")
	assert.Contains(t, c.NewBrowser().Open(c.issuer.Approve(start(), "ana").String()).Text, "another browser")
	assert.Empty(t, c.issuer.Grants())

	c.Settle()
	c.Exec("UPDATE prompts SET link_until = 1")
	assert.Contains(t, browser.Open(linkOf(c.Now(card))).Text, "has expired")
	c.Ben.Click(c.Now(card), "connect")
	assert.Contains(t, browser.Open(linkOf(c.Now(card))).Text, "has expired", "only its person renews it")
	c.Ana.Click(c.Now(card), "connect")
	callback := c.issuer.Approve(start(), "ana").String()
	for range 2 {
		assert.Contains(t, browser.Open(callback).Text, "Calendar is connected")
	}
	assert.Equal(t, []string{"ana"}, c.issuer.Grants(), "a replayed code would have ended the grant")
}

func TestACompanyAccountShowsItsIdentityBeforeItCanBeShared(t *testing.T) {
	t.Parallel()
	c := startCampus(t)
	assert.Contains(t, c.Ana.Asks("connect calendar company").Text, "Only whoever keeps")
	browser, card := c.BrowserOf("olga@example.com"), promptIn(t, c.olga.Says("connect calendar company as Rooms"))

	review := c.signIn(browser, card, "olga")
	assert.Contains(t, review.Text, "Signed in as olga@example.com")
	assert.Regexp(t, "select_account|login", c.issuer.Authorizations()[0].Get("prompt"))
	assert.Contains(t, review.Press("Wrong identity").Text, "Nothing was connected")
	c.Await("the wrong identity's grant to end", func() bool { return len(c.issuer.Grants()) == 0 })
	c.Settle()
	assert.Contains(t, c.signIn(browser, card, "rooms").Press("Use this identity").Text, "Nobody can use it until you share it")

	promptIn(t, c.Ben.Says(findEvents))
	c.Ben.Asks("stop")
	c.olga.Click(c.Now(card), "share_account")
	c.Slack.WaitPost(slackfake.Containing("Shared with everyone"))
	assert.Contains(t, c.Ana.GetsCard(bookEvent).Text, "Company account · Rooms, signed in as rooms@example.com")
	assert.Contains(t, c.Ben.Asks(findEvents).Text, "find ran")
	assert.Equal(t, []string{"rooms"}, c.calendar.Callers())
}

func TestWithoutAnAppSignInIsNotSetUp(t *testing.T) {
	t.Parallel()
	o := harness.New(t, "APP_SECRET=first-secret")
	app := oauthfake.App{ID: "errand", Secret: "first-secret", RedirectURLs: []string{o.URL + "/oauth/callback"}}
	c := newCampus(t, o, oauthfake.Options{Like: oauthfake.Entra, Apps: []oauthfake.App{app}}, calendarGuard).open()
	assert.Contains(t, c.Log(), o.URL+"/oauth/callback")
	assert.Contains(t, c.Ana.Asks("connect calendar").Text, "not set up yet")

	entered := calendarWith(`auth: {type: oauth, client_id: errand, client_secret: "${APP_SECRET}"}`)
	c.Apply(entered)
	c.signIn(c.BrowserOf("ana@example.com"), promptIn(t, c.Ana.Says("connect calendar")), "ana")

	app.Secret = "second-secret"
	c.issuer.SetApps(app)
	c.Set("APP_SECRET=" + app.Secret)
	assert.NotContains(t, c.Apply(entered).Stderr, "sign in again")
	c.issuer.ExpireAccessTokens()
	assert.Contains(t, c.Ana.Asks(findEvents).Text, "find ran")
	assert.Contains(t, c.Apply(c.Run("export")).Stdout, "No changes")

	assert.Contains(t, c.Apply(calendarWith("auth: {type: oauth, client_id: another}")).Stderr, "1 account of calendar will have to sign in again")
	assert.Contains(t, promptIn(t, c.Ana.Says(findEvents)).Text, "another sign-in app")
	assert.Contains(t, c.Ana.Asks("disconnect calendar").Text, "Withdraw that app's access")
}

func TestAFormFromElsewhereIsRefused(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	browser := o.BrowserOf("ana@example.com")
	address, form := browser.Open(o.URL).Form("Sign out")

	assert.Equal(t, http.StatusForbidden, browser.Post(address, nil).Status)
	assert.Equal(t, http.StatusForbidden, browser.Post(address, form, "Origin", "https://other.example").Status)
	assert.Equal(t, http.StatusForbidden, browser.Post(address, form, "Sec-Fetch-Site", "same-site").Status)
	assert.Equal(t, http.StatusForbidden, o.NewBrowser().Post(address, form).Status)
	assert.Contains(t, browser.Open(o.URL).Follow("Helpdesk").Press("Test").Text, "It offers 4 tools")

	form.Set("next", "//other.example")
	signedOut := browser.Post(address, form, "Origin", o.URL)
	assert.Equal(t, http.StatusUnauthorized, signedOut.Status)
	assert.Contains(t, signedOut.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

func TestALinkFromTheChatOpensOneSessionAndProvesNoBrowser(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	link, browser := o.Ana.Asks("link").Button("open", "").URL, o.NewBrowser()
	o.NewBrowser().Open(link) // a scanner

	home := browser.Open(link).Press("Continue").Follow("Helpdesk")
	assert.Contains(t, home.Text, "Connected · your default")
	assert.Contains(t, o.NewBrowser().Open(link).Text, "has been used")
	assert.Regexp(t, sixDigits, home.Press("Replace key").Press("Connect", "secret", harness.TeamKey).Text)

	o.Apply("people: [{email: ana@example.com, active: false}]")
	assert.Equal(t, http.StatusUnauthorized, browser.Open(o.URL).Status)
}
