package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

// A crashPoint runs an act, and kills the server when that reaches the point.
type crashPoint func(t *testing.T, o *harness.Office, act func())

func inModel(match func(llmfake.Request) bool) crashPoint {
	return func(t *testing.T, o *harness.Office, act func()) {
		hold := holdModel(o, match)
		act()
		hold.Reached(t)
		o.Server.Kill()
		hold.Release()
	}
}

func inTool(when func(*mcpfake.Server, string) *mcpfake.Hold, tool string) crashPoint {
	return func(t *testing.T, o *harness.Office, act func()) {
		hold := when(o.Desk, tool)
		act()
		hold.Wait()
		o.Server.Kill()
		hold.Discard()
		assert.Contains(t, o.Trail("helpdesk_"+tool), "call.started running", "the record comes before the request")
	}
}

func inSlack(when func(*slackfake.Server, string, ...slackfake.Match) *slackfake.Hold, method, text string) crashPoint {
	return func(_ *testing.T, o *harness.Office, act func()) {
		hold := when(o.Slack, method, slackfake.Containing(text))
		act()
		hold.Wait()
		o.Server.Kill()
		hold.Drop()
	}
}

var (
	beforeRun, afterRun   = (*mcpfake.Server).HoldBefore, (*mcpfake.Server).HoldAfter
	beforePost, afterPost = (*slackfake.Server).HoldBefore, (*slackfake.Server).HoldAfter
)

type crashCase struct {
	at     crashPoint
	runs   int
	answer string
}

// onEachCrash opens answers to channels, where no draft takes a post's place on a slow machine.
func onEachCrash(t *testing.T, cases map[string]crashCase, test func(*testing.T, *harness.Office, crashCase)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
				o.Apply(harness.Workspace(o.Desk.URL) + "    open_answers: [everywhere]")
				o.Serve()
				test(t, o, c)
			}, harness.ShortLeases)
		})
	}
}

func TestAnAllowedActionRunsAtMostOnceWhereverTheServerIsKilled(t *testing.T) {
	t.Parallel()
	const done = "Result: add_comment ran"
	onEachCrash(t, map[string]crashCase{
		"before the model asks for it": {inModel(anyRequest), 1, done},
		"before it runs":               {inTool(beforeRun, "add_comment"), 0, outcomeUnknown},
		"after it runs":                {inTool(afterRun, "add_comment"), 1, outcomeUnknown},
		"before the model answers":     {inModel(hasResults), 1, done},
		"before the answer is posted":  {inSlack(beforePost, "chat.postMessage", done), 1, done},
		"after the answer is posted":   {inSlack(afterPost, "chat.postMessage", done), 1, done},
	}, func(t *testing.T, o *harness.Office, c crashCase) {
		var sent slackfake.Sent
		c.at(t, o, func() { sent = o.Ana.Mention(slackfake.General, addComment) })

		o.Serve()
		sent.Retry()
		o.Settle()

		assert.Contains(t, harness.Only(t, o.Slack.Posts()).Text, c.answer)
		assert.Len(t, o.Desk.Calls(), c.runs)
		assert.Len(t, o.Trail("helpdesk_add_comment"), 2, "one start and one end")
	})
}

func TestAConfirmedActionRunsAtMostOnceWhereverTheServerIsKilled(t *testing.T) {
	t.Parallel()
	const done = "Outcome done"
	onEachCrash(t, map[string]crashCase{
		"before it runs":              {inTool(beforeRun, "close_ticket"), 0, outcomeUnknown},
		"after it runs":               {inTool(afterRun, "close_ticket"), 1, outcomeUnknown},
		"before the card is updated":  {inSlack(beforePost, "chat.update", "Done."), 1, done},
		"before the model answers":    {inModel(anyRequest), 1, done},
		"before the answer is posted": {inSlack(beforePost, "chat.postMessage", done), 1, done},
		"after the answer is posted":  {inSlack(afterPost, "chat.postMessage", done), 1, done},
	}, func(t *testing.T, o *harness.Office, c crashCase) {
		card := harness.Only(t, harness.Cards(o.PostsAfter(func() { o.Ana.Mention(slackfake.General, closeTicket) })))

		answers := o.PostsAfter(func() {
			c.at(t, o, func() { o.Ana.Click(card, "confirm") })
			o.Serve()
			o.Ana.Click(card, "confirm")
		})

		assert.Contains(t, harness.Only(t, answers).Text, c.answer)
		assert.Equal(t, slackfake.General, answers[0].Channel)
		assert.Len(t, o.Desk.Calls(), c.runs)
		assert.Contains(t, o.Now(card).Text, map[string]string{done: "Done.", outcomeUnknown: outcomeUnknown}[c.answer])
	})
}

func TestThereIsOneCardWhereverTheServerIsKilled(t *testing.T) {
	t.Parallel()
	onEachCrash(t, map[string]crashCase{
		"before it is posted":      {at: inSlack(beforePost, "chat.postMessage", "Nothing is sent")},
		"after it is posted":       {at: inSlack(afterPost, "chat.postMessage", "Nothing is sent")},
		"before the model answers": {at: inModel(hasResults)},
	}, func(t *testing.T, o *harness.Office, c crashCase) {
		posts := o.PostsAfter(func() {
			c.at(t, o, func() { o.Ana.Mention(slackfake.General, closeTicket) })
			o.Serve()
		})

		assert.Len(t, o.Slack.Posts(slackfake.Containing("Not run yet")), 1)
		assert.Empty(t, o.Desk.Calls())
		o.Ana.Clicks(harness.Only(t, harness.Cards(posts)), "confirm")
		assert.Len(t, o.Desk.Calls(), 1)
	})
}

func TestThreeCrashesFailATurnAndLeaveTheConversationUsable(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, harness.ShortLeases)
	inModel(hasResults)(t, o, func() { o.Ana.DM(addComment) })
	for range 2 {
		inModel(hasResults)(t, o, func() { o.Serve() })
	}

	answer := harness.Only(t, o.PostsAfter(func() { o.Serve() }))

	assertContainsAll(t, answer.Text, "interrupted three times", "“Add comment” in Helpdesk: Done.")
	assertTraceable(t, o, answer)
	assert.Len(t, o.Desk.Calls(), 1)
	assert.Equal(t, "You said: hello", o.Ana.Asks("hello").Text)
}
