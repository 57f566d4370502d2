package harness

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
)

// Person is a Slack user who waits for Errand to finish.
type Person struct {
	*slackfake.User
	office *Office
}

// AddPerson adds a user to Slack, of whom Errand knows nothing yet.
func (o *Office) AddPerson(user slackfake.User) *Person { return &Person{o.Slack.AddUser(user), o} }

// Says writes a direct message, and returns every post that follows.
func (p *Person) Says(text string) []slackfake.Post {
	p.office.t.Helper()
	return p.office.PostsAfter(func() { require.Equal(p.office.t, http.StatusOK, p.DM(text).Status) })
}

// Asks writes a direct message, and returns the only post that follows.
func (p *Person) Asks(text string) slackfake.Post {
	p.office.t.Helper()
	answer := Only(p.office.t, p.Says(text))
	require.Equal(p.office.t, p.Channel, answer.Channel)
	return answer
}

// GetsCard writes a direct message, and returns the only card that follows.
func (p *Person) GetsCard(text string) slackfake.Post {
	p.office.t.Helper()
	return Only(p.office.t, Cards(p.Says(text)))
}

// Clicks presses a button, and returns the new posts that follow.
func (p *Person) Clicks(post slackfake.Post, action string) []slackfake.Post {
	p.office.t.Helper()
	return p.office.PostsAfter(func() { require.Equal(p.office.t, http.StatusOK, p.Click(post, action)) })
}

// IsToldPrivately waits for a note that only this person sees.
func (p *Person) IsToldPrivately(text string) {
	p.office.t.Helper()
	p.office.Slack.WaitEphemeral(slackfake.For(p.User), slackfake.Containing(text))
}

// Cards returns the posts that can be confirmed.
func Cards(posts []slackfake.Post) []slackfake.Post {
	return slices.DeleteFunc(slices.Clone(posts), func(post slackfake.Post) bool { return !slackfake.WithButton("confirm")(post) })
}

// Only returns a list's item, and ends the test unless there is exactly one.
func Only[T any](t testing.TB, list []T) T {
	t.Helper()
	if len(list) != 1 {
		t.Fatalf("want one %T, have %d", *new(T), len(list))
	}
	return list[0]
}
