package slack

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

const hello = `{"type":"event_callback","event":{"type":"message","user":"U0001","channel":"D0001","ts":"1.1","text":"hello"}}`

func (o *office) receive(body string) (int, []byte) {
	return o.Receive(o.t.Context(), o.inbox, slackfake.Sign(slackfake.SigningSecret, time.Now(), []byte(body)), []byte(body))
}

func TestOnlySignedRequestsReachTheInbox(t *testing.T) {
	o, body := newOffice(t), []byte(hello)
	for name, header := range map[string]http.Header{
		"missing":    {},
		"wrong":      slackfake.Sign("another secret", time.Now(), body),
		"stale":      slackfake.Sign(slackfake.SigningSecret, time.Now().Add(-time.Hour), body),
		"future":     slackfake.Sign(slackfake.SigningSecret, time.Now().Add(time.Hour), body),
		"other body": slackfake.Sign(slackfake.SigningSecret, time.Now(), []byte("{}")),
	} {
		status, _ := o.Receive(t.Context(), o.inbox, header, body)
		assert.Equal(t, http.StatusUnauthorized, status, name)
	}
	assert.Empty(t, o.inbox.heard())

	unset := newOffice(t, func(c *Config) { c.SigningSecret = "" })
	status, _ := unset.Receive(t.Context(), o.inbox, slackfake.Sign("", time.Now(), body), body)
	assert.Equal(t, http.StatusUnauthorized, status, "no secret admits nobody")
}

func TestURLVerificationNeedsNoToken(t *testing.T) {
	o := newOffice(t, func(c *Config) { c.BotToken = "" })
	status, response := o.receive(`{"type":"url_verification","challenge":"a\"b"}`)
	assert.Equal(t, http.StatusOK, status)
	assert.JSONEq(t, `{"challenge":"a\"b"}`, string(response))
}

func TestMessagesAreAnsweredWhereTheyWereWritten(t *testing.T) {
	o := newOffice(t).overHTTP()
	dm := o.ana.DM("is a < b & c?")
	o.ana.Reply(dm, "in a thread")
	mention := o.ana.Mention(slackfake.General, "help")
	o.ana.Reply(mention, "and then?")
	o.ana.MentionIn(mention, "once more")

	type heard struct {
		Text      string
		At        surface.Address
		Overheard bool
	}
	var got []heard
	for _, said := range o.inbox.heard() {
		got = append(got, heard{said.Text, said.At, said.Overheard})
	}
	thread := surface.Address{User: o.ana.ID, Channel: slackfake.General, Thread: mention.TS, Public: true}
	assert.Equal(t, []heard{
		{"is a < b & c?", o.dm(), false},
		{"in a thread", surface.Address{User: o.ana.ID, Channel: o.ana.Channel, Thread: dm.TS}, false},
		{"help", thread, false}, {"help", thread, false},
		{"and then?", thread, true},
		{"once more", thread, false}, {"once more", thread, false},
	}, got)
}

func TestTwinsAndRetriesShareOneKey(t *testing.T) {
	o := newOffice(t).overHTTP()
	o.ana.Mention(slackfake.General, "help").Retry()
	o.ana.Mention(slackfake.General, "help")

	heard := o.inbox.heard()
	require.Len(t, heard, 6)
	for _, said := range heard[1:4] {
		assert.Equal(t, heard[0].Key, said.Key)
	}
	assert.NotEqual(t, heard[0].Key, heard[4].Key)
}

func TestWhatNeedsNoAnswerIsAcknowledgedAndDropped(t *testing.T) {
	o := newOffice(t).overHTTP()
	for name, change := range map[string]func(*slackfake.Event){
		"own message":     func(e *slackfake.Event) { e.User = slackfake.BotUser },
		"another bot":     func(e *slackfake.Event) { e.BotID = "B0OTHER" },
		"Slackbot":        func(e *slackfake.Event) { e.User = "USLACKBOT" },
		"edit":            func(e *slackfake.Event) { e.Subtype = "message_changed" },
		"deletion":        func(e *slackfake.Event) { e.Subtype = "message_deleted" },
		"edited mention":  func(e *slackfake.Event) { e.Type, e.Edited = "app_mention", &slackfake.Edit{TS: "2.2"} },
		"channel chatter": func(e *slackfake.Event) { e.Channel = slackfake.General },
		"unknown kind":    func(e *slackfake.Event) { e.Type = "something_new" },
	} {
		event := slackfake.Event{Type: "message", User: o.ana.ID, Channel: o.ana.Channel, TS: "1.1", Text: "hello"}
		change(&event)
		assert.Equal(t, http.StatusOK, o.slack.Deliver(event), name)
	}
	for _, body := range []string{`{"type":"event_callback","event":{"type":"user_change","user":{"id":"U1"}}}`, "ssl_check=1"} {
		status, _ := o.receive(body)
		assert.Equal(t, http.StatusOK, status, body)
	}
	status, _ := o.receive(`{"type":`)
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Empty(t, o.inbox.heard())
}

func TestAnEventThatIsNotStoredIsRetried(t *testing.T) {
	o := newOffice(t).overHTTP()
	o.inbox.fail(errors.New("disk full"))
	sent := o.ana.DM("hello")
	assert.Equal(t, http.StatusServiceUnavailable, sent.Status)

	o.inbox.fail(nil)
	assert.Equal(t, http.StatusOK, sent.Retry())
	assert.Len(t, o.inbox.heard(), 1)
}

func TestAnOutageAtStartPasses(t *testing.T) {
	o := newOffice(t).overHTTP()
	o.slack.Break("auth.test", http.StatusBadGateway)
	o.slack.Refuse("auth.test", "service_unavailable")
	err := o.Connect(t.Context())
	require.Error(t, err)
	assert.NotErrorIs(t, err, ErrBadToken)

	sent := o.ana.DM("hello")
	assert.Equal(t, http.StatusServiceUnavailable, sent.Status)
	assert.Equal(t, http.StatusOK, sent.Retry())
	o.ana.DM("again")
	assert.Len(t, o.slack.Calls("auth.test"), 3)
}

func TestAWrongTokenIsFinalAndShowsInHealth(t *testing.T) {
	o := newOffice(t, func(c *Config) { c.BotToken = "xoxb-wrong" })
	err := o.Connect(t.Context())
	assert.ErrorIs(t, err, ErrBadToken)
	assert.NotContains(t, err.Error(), "xoxb-wrong")
	assert.ErrorIs(t, o.Health(), ErrBadToken)
}

func TestAClickNamesWhoClickedAndWhere(t *testing.T) {
	o := newOffice(t).overHTTP()
	ben := o.slack.AddUser(slackfake.User{Email: "ben@example.com"})
	thread := surface.Address{User: o.ana.ID, Channel: slackfake.General, Thread: o.ana.Mention(slackfake.General, "hi").TS, Public: true}
	_, err := o.Send(t.Context(), thread, "card", openCard())
	require.NoError(t, err)

	assert.Equal(t, http.StatusOK, ben.Click(o.slack.WaitPost(), "reject"))
	assert.Equal(t, http.StatusOK, o.ana.Click(o.deliver(openCard())[0], "confirm"))
	thread.User = ben.ID
	assert.Equal(t, []surface.Click{
		{At: thread, Action: message.Reject, ID: "call-1"},
		{At: o.dm(), Action: message.Confirm, ID: "call-1"},
	}, o.inbox.clicked())
}

func TestProfileTellsMembersFromGuestsAndOutsiders(t *testing.T) {
	o := newOffice(t)
	guest := o.slack.AddUser(slackfake.User{Email: "gus@example.org", Guest: true})
	outsider := o.slack.AddUser(slackfake.User{Email: "ana@example.com", Outsider: true})
	for user, want := range map[string]surface.Profile{
		o.ana.ID:    {Email: "ana@example.com", Name: "Ana Lang", Language: "de-DE", Timezone: "Europe/Berlin"},
		guest.ID:    {Email: "gus@example.org", Name: "gus", Language: "en-US", Timezone: "UTC", Guest: true},
		outsider.ID: {Name: "ana", Language: "en-US", Timezone: "UTC", Outsider: true},
		"U0UNKNOWN": {Outsider: true},
	} {
		got, err := o.profileOf(user)(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	o.slack.Break("users.info", http.StatusInternalServerError)
	_, err := o.profileOf(o.ana.ID)(t.Context())
	assert.Error(t, err, "an outage says nothing about a person")
}

func FuzzReceive(f *testing.F) {
	f.Add(hello)
	f.Add(`payload={"type":"block_actions","user":{"id":"U1"},"actions":[{"action_id":"confirm","value":"1"}]}`)
	o := newOffice(f)
	require.NoError(f, o.Connect(f.Context()))
	f.Fuzz(func(t *testing.T, body string) {
		inbox := &recorder{}
		status, _ := o.Receive(t.Context(), inbox, slackfake.Sign(slackfake.SigningSecret, time.Now(), []byte(body)), []byte(body))
		assert.Contains(t, []int{http.StatusOK, http.StatusBadRequest}, status)
		for _, said := range inbox.heard() {
			assert.NotEmpty(t, said.At.User)
			assert.NotEmpty(t, said.At.Channel)
		}
	})
}
