package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/llm/llmfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

const report = "Here are your **tickets**:\n\n| Ticket | Title | Hours |\n|---|---|--:|\n| OPS-7 | Printer on fire in the second-floor kitchen | 12 |\n\n" +
	"```sh\nlpadmin -x kitchen\n```\n\n<script>document.title = 'run'</script>\n\n![chart](https://charts.example/1.png)"

func chatOf(t *testing.T, o *harness.Office, email string) *peers.Chromium {
	browser := chromiumOf(t, o, email)
	browser.Open(o.URL + "/chat")
	return browser
}

func write(browser *peers.Chromium, text string) {
	browser.Replace("text", text)
	browser.Keys("\r")
}

func awaitDraft(browser *peers.Chromium, words string) {
	browser.Until(`document.querySelector("#draft").innerText.trim() === "` + words + `" ? "shown" : ""`)
}

func TestAnAnswerStreamsIntoEveryTabAndStaysText(t *testing.T) {
	t.Parallel()
	o, hold := harness.Start(t), llmfake.NewHold()
	o.Model.SetScript(llmfake.Sequence(llmfake.Call("helpdesk_get_ticket", `{"id":"OPS-7"}`), llmfake.Reply{Text: report, HoldAfterText: hold}))
	browser := chatOf(t, o, "ana@example.com")
	browser.Look("chat-new")
	write(browser, "Which tickets are mine?")
	awaitDraft(browser, "Here")
	browser.Replace("text", "half a thought")
	browser.Open(browser.Until("location.href"))
	awaitDraft(browser, "Here")
	browser.Look("chat-streaming")
	assert.Equal(t, "half a thought", browser.Until("document.querySelector('textarea').value"))

	hold.Release()
	text := browser.Await("Consulted: Helpdesk")
	assert.Equal(t, 1, strings.Count(text, "Here are your tickets"))
	assert.Contains(t, text, "<script>document.title")
	assert.Equal(t, "1 1 0", browser.Until(`["table", "pre", "img, script"].map((tag) => document.querySelector("#lines").querySelectorAll(tag).length).join(" ")`))
	browser.Click("Helpdesk: Get ticket")
	assert.Contains(t, browser.Await(`"title": "Printer on fire"`), `"id": "OPS-7"`)
	browser.Look("chat-answer")

	browser.Open(o.URL + "/chat")
	browser.Replace("text", "Private")
	browser.Open(strings.TrimSpace(o.Run("link", "--as", "ben@example.com")) + "?next=/chat")
	browser.Await("What can I do")
	assert.Equal(t, "[]", browser.Until(`document.readyState === "complete" ? "[" + document.querySelector("textarea").value + "]" : ""`))
}

func TestACardAndAStopInTheWebChat(t *testing.T) {
	t.Parallel()
	o, hold := harness.Start(t), llmfake.NewHold()
	browser := chatOf(t, o, "ana@example.com")
	write(browser, `use helpdesk_close_ticket {"id":"OPS-7","text":"Put <b>out</b>"}`)
	browser.Await("Put <b>out</b>")
	browser.Look("chat-card")
	assert.Empty(t, o.Desk.Calls())
	browser.Click("Confirm")
	assert.Contains(t, browser.Await("Outcome done"), "Confirmed by Ana")
	browser.Click("Helpdesk: Close ticket")
	browser.Await(`"text": "Put`)
	assert.Equal(t, harness.AnaKey, harness.Only(t, o.Desk.Calls()).Token)

	o.Model.SetScript(llmfake.Sequence(llmfake.Reply{Text: "Once upon a time", HoldAfterText: hold}))
	write(browser, "Tell a story")
	awaitDraft(browser, "Once")
	browser.Click("Stop")
	hold.Abandoned(t)
	assert.Regexp(t, `(?s)Once\s.*Stopped\.`, browser.Await("Stopped."))
}

func TestASignInFromTheWebChatResumesTheRequest(t *testing.T) {
	t.Parallel()
	o, issuer := harness.New(t), peers.StartIssuer(t, peers.IssuerOptions{})
	calendar := issuer.Protect(calendarGuard)
	o.Allow(issuer.Address)
	o.Allow(calendar.Address)
	browser := chatOf(t, o.Open(calendarAt(calendar.URL, "auth: {type: oauth}")), "ana@example.com")
	write(browser, `use connect_integration {"name":"calendar"}`)
	browser.Await("Connect Calendar")
	browser.Look("chat-prompt")

	window := browser.Popup("Connect")
	window.Press(toProvider)
	window.Type("login", "ana")
	window.Type("password", "any")
	window.Press("Sign-in")
	window.Click("Continue")
	assert.Contains(t, browser.Await("Go on with that request"), "Calendar is connected")
	o.Await("the window to close", func() bool { return browser.Windows() == 1 })
}

func TestTheWebChatOutlivesARestartInMidAnswer(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, harness.ShortLeases)
	o.Model.SetScript(llmfake.Sequence(llmfake.Reply{Text: "First try", HoldAfterText: llmfake.NewHold()}, llmfake.Say("Second try"), llmfake.Say("Third")))
	browser := chatOf(t, o, "ana@example.com")
	write(browser, "Hello")
	awaitDraft(browser, "First")
	o.Server.Kill()
	browser.Await("Reconnecting")
	write(browser, "Still there?")
	browser.Await("Errand did not answer")
	browser.Look("chat-offline")

	o.Serve()
	assert.NotRegexp(t, "First|Reconnecting", browser.Await("Second try"))
	browser.Click("Send")
	assert.Equal(t, 1, strings.Count(browser.Await("Third"), "Still there?"))
}

func TestTheDemosLinkOpensAChatThatOffersTools(t *testing.T) {
	t.Parallel()
	o, browser := harness.New(t, harness.NoModel, "ERRAND_EGRESS_ALLOW="), peers.StartChromium(t)
	o.Data += "-demo"
	o.Serve("--demo")
	browser.Open(regexp.MustCompile(`http\S+/signin/\S+`).FindString(o.Log()))
	browser.Look("chat-demo")
	browser.Open(o.URL + browser.Until(`document.querySelector('#tools a[href*="helpdesk_close_ticket"]').getAttribute("href")`))
	browser.Type("arg.id", "T-101")
	browser.Look("chat-demo-form")
	browser.Press("Continue")
	browser.Await("Nothing is sent until you confirm")
	browser.Press("Waiting for you")
	browser.Look("waiting")
	browser.Press("Confirm")
	browser.Await("Your answer is in")
	assert.Contains(t, o.Trail("helpdesk_close_ticket"), "call.confirmed running")
}

func TestADeletedConversationLeavesOnlyItsAudit(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		ana := o.Open().BrowserOf("ana@example.com")
		say := func(page harness.Page, text string) harness.Page {
			page = page.Press("Send", "text", text)
			o.Settle()
			return ana.Open(page.URL)
		}
		say(ana.Open(o.URL+"/chat"), "Something else")
		chat := say(ana.Open(o.URL+"/chat"), "Die ÜBERWEISUNG, 100%\x00\n"+readTicket)
		assert.Equal(t, o.URL+"/chat", say(chat, "new").URL)
		o.ClientOf("ana@example.com").Must("POST /messages", `{"text": "new", "conversation": "`+regexp.MustCompile(`chat/(\w+)`).FindStringSubmatch(chat.URL)[1]+`"}`)
		chat = say(chat, `use helpdesk_close_ticket {"id":"1"}`)
		for search, found := range map[string]bool{"%C3%BCberweisung": true, "printer+FIRE": true, "100%25": true, "1_0": false} {
			assert.Equal(t, found, strings.Contains(ana.Open(o.URL+"/chat?q="+search).Text, "ÜBERWEISUNG"), search)
		}
		olga := o.BrowserOf("olga@example.com")
		assert.Equal(t, http.StatusNotFound, olga.Open(chat.URL).Status)
		assert.NotContains(t, olga.Open(o.URL+"/chat?q=printer").Text, "ÜBERWEISUNG")

		waiting := ana.Open(o.URL + "/waiting")
		list := chat.Press("Delete").Press("Delete")
		assert.Contains(t, list.Text, "Something else")
		assert.Contains(t, waiting.Press("Confirm").Text, "decided")
		o.Settle()
		left := o.Column("SELECT body FROM entries UNION ALL SELECT input FROM turns UNION ALL SELECT message FROM outbox UNION ALL SELECT body FROM chat_lines UNION ALL SELECT result FROM calls")
		assert.NotRegexp(t, "BERWEISUNG|Printer|ticket", strings.Join(left, " "))
		assert.Equal(t, []string{"call.requested waiting", "call.voided void"}, o.Trail("helpdesk_close_ticket"))
	})
}

func TestTheWebChatKeepsNoKeyAndTakesNoCode(t *testing.T) {
	t.Parallel()
	o := harness.New(t).Open(forEveryone)
	forwarded := o.NewBrowser()
	forwarded.Open(o.Cleo.Asks("link").Button("open", "").URL).Press("Continue")
	say := func(text string) harness.Page {
		page := forwarded.Open(o.URL+"/chat").Press("Send", "text", text)
		o.Settle()
		return forwarded.Open(page.URL)
	}
	assert.Contains(t, say(readTicket).Text, "Enter key")
	card := say(readTicket)
	assert.NotContains(t, say(harness.TeamKey).Body+strings.Join(o.Column("SELECT words FROM chat_lines"), ""), harness.TeamKey)
	assert.Contains(t, forwarded.Open(o.URL+"/waiting").Within("Helpdesk").Text, "Connect")

	code := sixDigits.FindString(card.Press("Enter key").Press("Connect", "secret", harness.TeamKey).Text)
	assert.Contains(t, say(code).Text, "does not count here")
	assert.Len(t, o.Column("SELECT id FROM accounts"), 2)
}

func TestACardFromSlackCanBeDecidedOnTheWeb(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	card := o.Ana.GetsCard(`use helpdesk_close_ticket {"id":"OPS-7"}`)
	assert.Contains(t, o.BrowserOf("ben@example.com").Open(o.URL+"/waiting").Text, "Nothing waits")
	posts := o.PostsAfter(func() { o.BrowserOf("ana@example.com").Open(o.URL + "/waiting").Press("Confirm") })
	assert.Contains(t, textOf(posts), "Outcome done")
	assert.Empty(t, o.Now(card).Buttons)
}
