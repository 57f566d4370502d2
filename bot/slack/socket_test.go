package slack

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

// listen starts Socket Mode, and returns a function that ends it.
func (o *office) listen() (stop func()) {
	ctx, cancel := context.WithCancel(o.t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		assert.NoError(o.t, o.Listen(ctx, o.inbox))
	}()
	stop = func() { cancel(); <-ended }
	o.t.Cleanup(stop)
	return stop
}

func (o *office) waitHealth(want error) {
	o.t.Helper()
	require.Eventually(o.t, func() bool { return errors.Is(o.Health(), want) }, time.Minute, time.Millisecond)
}

func TestSocketsCarryEventsAndClicks(t *testing.T) {
	o := newOffice(t)
	stop := o.listen()
	assert.Equal(t, http.StatusOK, o.ana.DM("hello").Status)
	assert.Equal(t, "hello", o.inbox.heard()[0].Text)
	assert.Equal(t, http.StatusOK, o.ana.Click(o.deliver(openCard())[0], "confirm"))
	assert.Equal(t, "call-1", o.inbox.clicked()[0].ID)
	assert.Equal(t, http.StatusOK, o.slack.Deliver(slackfake.Event{Type: "something_new"}), "unknown kinds are acknowledged")
	assert.NoError(t, o.Health())

	stop()
	o.slack.WaitSockets(0)
}

func TestAnEventThatIsNotStoredIsNotAcknowledged(t *testing.T) {
	o := newOffice(t)
	o.inbox.err, o.inbox.refused = errors.New("disk full"), make(chan surface.Said, 1)
	o.listen()
	o.slack.WaitSockets(socketCount)
	unstored := make(chan slackfake.Sent)
	go func() { unstored <- o.ana.DM("hello") }()
	<-o.inbox.refused
	o.inbox.fail(nil)
	// An acknowledgement, had one been sent, would be ahead of these.
	o.ana.DM("one")
	o.ana.Mention(slackfake.General, "two")
	o.slack.Disconnect()

	sent := <-unstored
	assert.Zero(t, sent.Status)
	assert.Equal(t, http.StatusOK, sent.Retry())
}

func TestSilentSocketsShowInHealthAndAreReplaced(t *testing.T) {
	o := newOffice(t)
	o.silence = 300 * time.Millisecond
	o.listen()
	o.waitHealth(nil)
	o.slack.WaitSockets(socketCount)

	resume := o.slack.Silence()
	o.waitHealth(errSocketLost)
	resume()
	o.waitHealth(nil)
	o.slack.WaitSockets(socketCount)
}

func TestReconnectsLeaveNoSocketOpen(t *testing.T) {
	o := newOffice(t)
	o.listen()
	for range 12 {
		o.slack.WaitSockets(socketCount)
		o.slack.Disconnect()
	}
	o.slack.WaitSockets(socketCount)
	_, opened := o.slack.Sockets()
	assert.Equal(t, 13*socketCount, opened)
	assert.Equal(t, http.StatusOK, o.ana.DM("still there?").Status)
}

func TestListenOutlastsAnOutage(t *testing.T) {
	o := newOffice(t)
	o.silence = 300 * time.Millisecond
	o.slack.Break("apps.connections.open", http.StatusBadGateway)
	o.slack.Break("apps.connections.open", http.StatusNotFound)
	o.listen()
	o.slack.WaitSockets(socketCount)
	o.waitHealth(nil)
}

func TestListenEndsOnAWrongAppToken(t *testing.T) {
	for _, token := range []string{"xapp-wrong", slackfake.BotToken} {
		o := newOffice(t, func(c *Config) { c.AppToken = token })
		assert.ErrorIs(t, o.Listen(t.Context(), o.inbox), ErrBadAppToken)
		assert.ErrorIs(t, o.Health(), ErrBadAppToken)
	}
}
