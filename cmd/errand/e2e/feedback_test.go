package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func TestThumbsCountOnceAndOnlyInTotal(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Open()
		first, second := o.Ana.Asks("hello"), o.Ana.Asks(readTicket)
		assert.Len(t, o.Slack.Calls("chat.postMessage"), 2)
		assert.NotContains(t, first.Fallback, "Report")
		assert.Empty(t, o.Ana.Asks("help").Feedback)
		o.Ben.Asks("hello")
		for _, thumb := range []string{"rate_up", "rate_up", "rate_down"} {
			o.Ana.Clicks(first, thumb)
		}
		o.Ana.Clicks(second, "rate_up")
		o.Ana.IsToldPrivately("only the total")
		o.Ben.Clicks(second, "rate_down")
		o.Ben.IsToldPrivately("Only the person who asked")

		assert.JSONEq(t, `{"days":30,"up":1,"down":1}`, o.ClientOf("olga@example.com").Must("GET /ratings").Body)
		assertContainsAll(t, o.BrowserOf("olga@example.com").Open(o.URL).Text, "Thumbs up 1", "Thumbs down 1")
	})
}

func TestAReportHandsOverTheConversationAsItStood(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Open()
		o.Ana.Asks("an older secret")
		o.Ana.Asks("new")
		o.Ana.Asks("hello")
		answer := o.Ana.Asks(readTicket)
		o.Ana.Asks("a later secret")
		o.Ben.Asks("hello")
		admin := o.ClientOf("olga@example.com")

		o.Ben.Clicks(answer, "report")
		assert.Empty(t, o.Slack.Modals(o.Ben.User))
		o.Ana.Click(answer, "report")
		modal := o.Slack.WaitModal(o.Ana.User)
		assert.Contains(t, modal.Text, "the admins can read this conversation")
		assert.Equal(t, "[]", admin.Must("GET /reports").Get("items"), "nothing is handed over before she agrees")
		submit := func(by *harness.Person, note string) string {
			faults, status := by.Submit(modal, map[string]string{"note": note})
			require.Equal(t, http.StatusOK, status)
			return faults["note"]
		}
		assert.Contains(t, submit(o.Ben, ""), "Only the person who asked")
		assert.NotEmpty(t, submit(o.Ana, strings.Repeat("x", 2001)))
		assert.Empty(t, submit(o.Ana, "Wrong ticket"))
		assert.Contains(t, submit(o.Ana, ""), "already")

		assert.Equal(t, "reported", admin.Must("GET /attention").Get("items.0.kind"))
		route := " /reports/" + admin.Must("GET /reports").Get("items.0.id")
		filed := admin.Must("GET" + route)
		assert.Equal(t, `["person","errand","person","call","tool","errand"]`, filed.Get("lines.#.from"))
		assertContainsAll(t, filed.Body, "Wrong ticket", "Printer on fire", "ana@example.com")
		assert.NotContains(t, filed.Body, "secret")

		admin.Must("DELETE" + route)
		assert.Equal(t, http.StatusNotFound, admin.Do("GET"+route).Status)
		assert.Equal(t, []string{"answer.reported", "report.read", "report.closed"}, o.Column("SELECT event FROM audit_events WHERE event LIKE '%report%' ORDER BY id"))
	})
}

func TestRatingAndReportingInTheWebChat(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	browser := chatOf(t, o, "ana@example.com")
	write(browser, readTicket)
	browser.Await("Report this answer")
	chat := browser.Until("location.pathname")
	browser.Until(`(document.querySelector("[aria-label='Bad answer']").click(), "clicked")`)
	assert.Equal(t, "Bad answer", browser.Until(`document.querySelector("[aria-pressed=true]")?.ariaLabel ?? ""`))
	browser.Press("Report this answer")
	browser.Type("note", "I asked about <b>another</b> printer.")
	browser.Look("report-form")
	browser.Press("Send to the admins")
	assert.Equal(t, 1, strings.Count(browser.Await("Your report is with the admins"), "Your report is with the admins"))
	browser.Look("chat-rated")

	admin := chromiumOf(t, o, "olga@example.com")
	admin.Open(o.URL)
	admin.Await("Reported an answer")
	admin.Look("home-feedback")
	admin.Press("Ana")
	assertContainsAll(t, admin.Await("Report from Ana"), "<b>another</b>", "Printer on fire")
	admin.Look("report")

	o.ClientOf("ana@example.com").Must("DELETE /conversations/" + strings.TrimPrefix(chat, "/chat/"))
	assert.Empty(t, o.Column("SELECT id FROM reports"), "the copy goes with its conversation")
}

func TestAReportLeavesOutFilesAndOtherPeoplesWords(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	o.Model.SetScript(func(r llmfake.Request) llmfake.Reply {
		if strings.Contains(r.Asked(), "use read_result") && r.Last().CallID == "" {
			return harness.Obedient(r)
		}
		return llmfake.Say("Fine.")
	})
	admin := o.ClientOf("olga@example.com")
	reported := func(ask func(), from string) string {
		o.Ana.Click(harness.Only(t, o.PostsAfter(ask)), "report")
		submits(t, o, o.Slack.WaitModal(o.Ana.User), nil)
		route := " /reports/" + admin.Must("GET /reports").Get("items.0.id")
		filed := admin.Must("GET" + route)
		admin.Must("DELETE" + route)
		assert.Equal(t, from, filed.Get("lines.#.from"))
		assert.NotRegexp(t, "secret|This is Errand", filed.Body)
		return filed.Get("lines.#.text")
	}
	thread := o.Ben.Mention(general, "Ben's secret")
	o.Settle()
	assert.Contains(t, reported(func() { o.Ana.MentionIn(thread, "sum up") }, `["left_out","person","errand"]`), `"sum up"`)
	reported(func() { o.Ana.Shortcut("ask_about", o.Ben.User, "a quoted secret") }, `["person","left_out","errand"]`)

	o.Ana.Asks("new")
	o.PostsAfter(func() { o.Ana.Attach("look", slackfake.File{Name: "pay.csv", Content: []byte("a secret")}) })
	read := `use read_result {"id":"` + fileID.FindStringSubmatch(o.LastPrompt().History[0].Text)[1] + `"}`
	assert.Contains(t, reported(func() { o.Ana.DM(read) }, `["left_out","person","errand","person","call","left_out","errand"]`), "pay.csv")
}
