package slack

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/bot/slack/slackfake"
	"errand/bot/surface"
)

// office is an app that is installed in a fake Slack, with one person in it.
type office struct {
	*App
	t     testing.TB
	slack *slackfake.Server
	ana   *slackfake.User
	inbox *recorder
}

func newOffice(t testing.TB, adjust ...func(*Config)) *office {
	slack := slackfake.Start(t)
	config := Config{APIURL: slack.URL, BotToken: slackfake.BotToken, AppToken: slackfake.AppToken, SigningSecret: slackfake.SigningSecret}
	for _, change := range adjust {
		change(&config)
	}
	ana := slack.AddUser(slackfake.User{Email: "ana@example.com", Name: "Ana Lang", Locale: "de-DE", Timezone: "Europe/Berlin"})
	return &office{App: New(config), t: t, slack: slack, ana: ana, inbox: &recorder{}}
}

func withAgentView(config *Config) { config.AgentView = true }

// overHTTP has Slack deliver events to the app's request URL.
func (o *office) overHTTP() *office {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, response := o.Receive(r.Context(), o.inbox, r.Header, body)
		clear(body) // the real server reuses the buffer
		w.WriteHeader(status)
		_, _ = w.Write(response)
	}))
	o.t.Cleanup(server.Close)
	o.slack.DeliverTo(server.URL)
	return o
}

func (o *office) dm() surface.Address { return surface.Address{User: o.ana.ID, Channel: o.ana.Channel} }

// deliver sends a message to Ana as the outbox would, and returns the new posts.
func (o *office) deliver(m message.Message) []slackfake.Post {
	o.t.Helper()
	before := len(o.slack.Posts())
	for _, part := range o.Split(m) {
		_, err := o.Send(o.t.Context(), o.dm(), "key", part)
		require.NoError(o.t, err)
	}
	return o.slack.Posts()[before:]
}

type recorder struct {
	mu          sync.Mutex
	said        []surface.Said
	clicks      []surface.Click
	submissions []surface.Submission
	// onClick runs within each click, if it is set.
	onClick func(context.Context, surface.Click)
	faults  map[string]string
	err     error
	// refused gets each message that meets err, if it is set.
	refused chan surface.Said
}

func (r *recorder) Hear(_ context.Context, said surface.Said) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		r.said = append(r.said, said)
	} else if r.refused != nil {
		r.refused <- said
	}
	return r.err
}

func (r *recorder) Click(ctx context.Context, click surface.Click) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.onClick != nil {
		r.onClick(ctx, click)
	}
	click.Open = nil // so that clicks can be compared
	r.clicks = append(r.clicks, click)
	return r.err
}

func (r *recorder) Submit(_ context.Context, form surface.Submission) (map[string]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.submissions = append(r.submissions, form)
	return r.faults, r.err
}

// locked runs do while no event is being taken.
func (r *recorder) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *recorder) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = err
}

func (r *recorder) heard() []surface.Said {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.said)
}

func (r *recorder) clicked() []surface.Click {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.clicks)
}

func answer(markdown string) message.Message { return message.Message{Markdown: markdown} }

func openCard() message.Message {
	return message.Message{
		Title: "Close ticket",
		Facts: []message.Field{{Label: "Integration", Value: "Helpdesk"}, {Label: "Account", Value: "ana@example.com (your own)"}},
		Fields: []message.Field{
			{Label: "id", Value: "9007199254740993", Hint: "Printer on the 3rd floor is jammed"},
			{Label: "notify", Value: "true"},
			{Label: "payee", Value: "ops\u200b@example.com"},
			{Label: "comment", Value: "Replaced the *roller*.\n<!channel> see https://example.com/a_b_c"},
		},
		Status: []message.Status{{Tone: message.Pending, Text: "Waiting for your confirmation."}},
		Footer: "Expires in 24 hours",
		Buttons: []message.Button{
			{Action: message.Confirm, ID: "call-1", Label: "Confirm", Tone: message.Good},
			{Action: message.Reject, ID: "call-1", Label: "Reject", Tone: message.Bad},
		},
	}
}
