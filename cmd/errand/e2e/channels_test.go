package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

const general = slackfake.General

func TestAToolsResultReachesAChannelOnlyWhenItsReaderSharesIt(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	thread := o.Ana.Mention(general, "hello")
	o.Settle()
	assert.Equal(t, "You said: hello", harness.Only(t, o.Slack.Posts(slackfake.Under(thread))).Text)

	for _, followUp := range []string{readTicket, "and the printer?"} {
		o.Ana.Reply(thread, followUp)
		o.Settle()
	}
	const pointer = "I have answered Ana in a direct message."
	assert.Equal(t, []string{"You said: hello", pointer, pointer}, textsOf(o.Slack.Posts(slackfake.In(general))))
	private := o.Slack.WaitPost(slackfake.In(o.Ana.Channel), slackfake.Containing("Printer on fire"))

	o.PostsAfter(func() { o.Ben.MentionIn(thread, "what did she get?") })
	assert.Len(t, o.LastPrompt().History, 2, "Ben has the thread, and his own message")
	assert.NotContains(t, o.LastPrompt().History[0].Text, "on fire")
	assert.Empty(t, o.Ben.Clicks(private, "share"))
	o.Ben.IsToldPrivately("somebody else's")

	shared := harness.Only(t, o.Ana.Clicks(private, "share"))
	assert.True(t, slackfake.Under(thread)(shared))
	assertContainsAll(t, shared.Text, "Shared by Ana", "Printer on fire")
	assert.Empty(t, o.Now(private).Buttons)
	assert.Empty(t, o.Ana.Clicks(private, "share"))
}

func TestOpenAnswersHoldOnlyInTheNamedChannelAndNeverForCards(t *testing.T) {
	t.Parallel()
	const support = "C0SUPPORT"
	o := harness.New(t).Open(helpdeskWith("open_answers: [" + support + "]"))

	answer := harness.Only(t, o.PostsAfter(func() { o.Ana.Mention(support, readTicket) }))
	assert.Equal(t, support, answer.Channel)
	assert.Contains(t, answer.Text, "Printer on fire")

	o.PostsAfter(func() { o.Ana.Mention(general, readTicket) })
	assert.Contains(t, harness.Only(t, o.Slack.Posts(slackfake.In(general))).Text, "in a direct message")

	card := harness.Only(t, harness.Cards(o.PostsAfter(func() { o.Ana.Mention(support, closeTicket) })))
	assert.Equal(t, o.Ana.Channel, card.Channel)
}

func TestOthersInAThreadNeitherJoinNorStopSomebodysTurn(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	hold := holdModel(o, asked("get_ticket"))
	thread := o.Ana.Mention(general, readTicket)
	hold.Reached(t)

	o.Ben.Reply(thread, "stop")
	o.Cleo.MentionIn(thread, "stop")
	o.Cleo.Reply(thread, addComment)
	o.Slack.WaitPost(slackfake.Under(thread), slackfake.Containing("no tool called helpdesk_add_comment"))
	o.PostsAfter(hold.Release)

	assert.Contains(t, harness.Only(t, o.Slack.Posts(slackfake.In(o.Ana.Channel))).Text, "Printer on fire")
	assert.Len(t, o.LastPrompt().History, 3, "Ana's message, its call and its result")
	assert.Equal(t, "get_ticket", harness.Only(t, o.Desk.Calls()).Tool)
	assert.Len(t, o.Slack.Posts(slackfake.Containing("Nothing is running")), 1, "Ben did not address Errand")
}
