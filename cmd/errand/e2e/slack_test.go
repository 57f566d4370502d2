package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func TestAnEventWithABadSignatureIsRefusedAndNotStored(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	event := fmt.Sprintf(`{"type":"event_callback","team_id":%q,"event_id":"Ev1","event":{"type":"message","channel_type":"im","user":%q,"channel":%q,"text":"hello","ts":"1.1"}}`,
		slackfake.Team, o.Ana.ID, o.Ana.Channel)
	send := func(header http.Header) int {
		request, err := http.NewRequest(http.MethodPost, o.Server.URL+"/slack/events", strings.NewReader(event))
		require.NoError(t, err)
		request.Header = header
		request.Header.Set("Content-Type", "application/json")
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}

	for name, header := range map[string]http.Header{
		"none":         {},
		"wrong secret": slackfake.Sign("another-secret", time.Now(), []byte(event)),
		"other body":   slackfake.Sign(slackfake.SigningSecret, time.Now(), []byte("{}")),
		"stale":        slackfake.Sign(slackfake.SigningSecret, time.Now().Add(-6*time.Minute), []byte(event)),
	} {
		assert.Equal(t, http.StatusUnauthorized, send(header), name)
	}
	assert.Empty(t, o.Column("SELECT id FROM turns UNION ALL SELECT id FROM identities UNION ALL SELECT id FROM outbox"))

	assert.Equal(t, http.StatusOK, send(slackfake.Sign(slackfake.SigningSecret, time.Now(), []byte(event))))
	assert.Equal(t, "You said: hello", o.Slack.WaitPost().Text)
}

func TestTwinsRetriesEditsAndBotsGetNoSecondAnswer(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	thread := o.Ana.Mention(general, "first")
	o.Settle()

	posts := o.PostsAfter(func() {
		o.Ana.MentionIn(thread, "second").Retry()
		thread.Retry()
		for _, event := range []slackfake.Event{
			{Type: "app_mention", User: o.Ana.ID, Channel: general, TS: "2.1", Text: "edited", Edited: &slackfake.Edit{User: o.Ana.ID}},
			{Type: "message", Subtype: "message_changed", Channel: o.Ana.Channel, ChannelType: "im", TS: "2.2"},
			{Type: "message", User: o.Ben.ID, BotID: "B0OTHER", Channel: o.Ben.Channel, ChannelType: "im", TS: "2.3", Text: "beep"},
			{Type: "message", User: o.Ana.ID, Channel: general, ChannelType: "channel", TS: "2.4", Text: "lunch?"},
		} {
			assert.Equal(t, http.StatusOK, o.Slack.Deliver(event))
		}
	})

	assert.Equal(t, []string{"You said: second"}, textsOf(posts))
	assert.Len(t, o.Model.Requests(), 2)
}

func TestDeliveryOutlastsSlacksFaultsAndGivesUpOnARefusal(t *testing.T) {
	t.Parallel()
	const post = "chat.postMessage"
	o := harness.Start(t, harness.NoModel)

	o.Slack.Throttle(post, time.Second)
	o.Slack.Break(post, http.StatusInternalServerError)
	o.Slack.Refuse(post, "internal_error")
	assert.Contains(t, o.Ana.Asks("help").Text, "use these commands")
	assert.Len(t, o.Slack.Calls(post), 4)

	o.Slack.Refuse(post, "channel_not_found")
	assert.Empty(t, o.Ana.Says("help"))
	assert.Len(t, o.Slack.Calls(post), 5)

	o.Slack.Throttle(post, time.Hour)
	o.Ana.DM("help")
	o.Await("the next attempt to be set for Slack's time", func() bool {
		return len(o.Column("SELECT id FROM outbox WHERE state = 'due' AND lease_until >= created_at + 3600*1000000")) == 1
	})

	o.Slack.Break(post, http.StatusInternalServerError)
	o.Exec("UPDATE outbox SET lease_until = 0, revised_at = revised_at - 24*3600*1000000 WHERE state = 'due'")
	o.Settle()
	assert.Len(t, o.Slack.Posts(), 1, "after a day, it stops trying")
}

func TestALongAnswerArrivesWholeAndInOrderDespiteACrash(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, harness.ShortLeases)
	var marks []string
	var answer strings.Builder
	for answer.Len() < 25_000 {
		marks = append(marks, fmt.Sprint("Part", len(marks)))
		fmt.Fprintf(&answer, "%s %s\n\n", marks[len(marks)-1], strings.Repeat("x", 400))
	}
	o.Model.SetScript(llmfake.Sequence(llmfake.Say(answer.String())))

	posts := o.PostsAfter(func() {
		inSlack(afterPost, "chat.postMessage", "Part30")(t, o, func() { o.Ana.Mention(general, "tell me all") })
		o.Serve()
	})

	assert.Greater(t, len(posts), 2)
	assert.Equal(t, marks, regexp.MustCompile(`Part\d+`).FindAllString(strings.Join(textsOf(posts), "\n"), -1))
}

func TestNoTextPingsOrUnfurls(t *testing.T) {
	t.Parallel()
	const loud = "<!channel> <@U0002> @here https://example.com/a ![chart](https://example.com/b.png)"
	o := harness.Start(t)
	card := o.Ana.GetsCard(`use helpdesk_close_ticket {"id":"OPS-7","text":"` + loud + `"}`)
	assert.Contains(t, card.Text, loud)
	assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "@here")
	assert.Contains(t, o.Ana.Asks(`run helpdesk_add_comment id=OPS-7 text="`+loud+`"`).Text, "@here")

	for _, post := range o.Slack.Posts() {
		assert.Empty(t, post.Pings, post.Text)
		assert.False(t, post.Unfurls, post.Text)
	}
}

func TestSocketModeCarriesMessagesAndClicksAcrossAReconnect(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, "SLACK_SIGNING_SECRET=", "SLACK_APP_TOKEN="+slackfake.AppToken)
	o.Slack.WaitSockets(2)
	card := o.Ana.GetsCard(closeTicket)

	o.Slack.Disconnect()
	o.Slack.WaitSockets(2)

	assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "Outcome done")
	assert.Len(t, o.Desk.Calls(), 1)
}

func TestASlowAnswerStreamsAndBecomesOnePost(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	model, tool := llmfake.NewHold(), o.Desk.HoldBefore("get_ticket")
	o.Model.SetScript(llmfake.Sequence(llmfake.Call("helpdesk_get_ticket", `{"id":"OPS-7"}`), llmfake.Reply{Text: "Still burning.", HoldAfterText: model}))

	o.Ana.DM("how is the printer?")
	draft := o.Slack.WaitDraft(slackfake.Containing("Helpdesk: Get ticket"))
	tool.Release()
	o.Slack.WaitDraft(slackfake.Is(draft), slackfake.Containing("Still"))
	answer := harness.Only(t, o.PostsAfter(model.Release))

	assert.Equal(t, draft.TS, answer.TS)
	assertContainsAll(t, answer.Text, "Still burning.", "Consulted: Helpdesk")
	assert.Empty(t, o.Slack.Drafts())
}

func TestTheAgentViewsStopButtonEndsATurn(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, "SLACK_AGENT_VIEW=true")
	hold := holdModel(o, anyRequest)
	sent := o.Ana.DM(addComment)
	hold.Reached(t)
	o.Slack.WaitStatus(sent, "processing")

	answer := harness.Only(t, o.PostsAfter(func() { o.Ana.Stop(sent) }))

	hold.Abandoned(t)
	assert.Equal(t, "Stopped.", answer.Text)
	assert.True(t, slackfake.Under(sent)(answer))
}
