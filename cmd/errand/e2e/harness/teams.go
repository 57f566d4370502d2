package harness

import (
	"net/http"
	"slices"

	"github.com/stretchr/testify/require"

	"errand/bot/teams/teamsfake"
)

// UseTeams gives the processes to come a bot in Teams, beside Slack. It must come before Open.
func (o *Office) UseTeams() *Office {
	o.Teams = teamsfake.Start(o.t)
	o.Set(o.Teams.Env()...)
	o.Allow(o.Teams.Address)
	return o
}

// TeamsPerson is a Teams user who waits for Errand to finish.
type TeamsPerson struct {
	*teamsfake.User
	// Answer is what the last click or form got.
	Answer teamsfake.Answer
	office *Office
}

// AddTeamsPerson adds a user to Teams, of whom Errand knows nothing yet.
func (o *Office) AddTeamsPerson(user teamsfake.User) *TeamsPerson {
	return &TeamsPerson{User: o.Teams.AddUser(user), office: o}
}

// InTeams adds a user to Teams with this person's email.
func (p *Person) InTeams() *TeamsPerson {
	return p.office.AddTeamsPerson(teamsfake.User{Email: p.Email, Name: p.Name, Locale: p.Locale})
}

// Says writes in the personal chat, and returns every post that follows.
func (p *TeamsPerson) Says(text string, files ...teamsfake.File) []teamsfake.Post {
	p.office.t.Helper()
	return p.office.TeamsPostsAfter(func() { require.Equal(p.office.t, http.StatusOK, p.DM(text, files...).Status) })
}

// Asks writes in the personal chat, and returns the only post that follows.
func (p *TeamsPerson) Asks(text string, files ...teamsfake.File) teamsfake.Post {
	p.office.t.Helper()
	answer := Only(p.office.t, p.Says(text, files...))
	require.Equal(p.office.t, p.Channel, answer.Channel)
	return answer
}

// GetsCard writes in the personal chat, and returns the only card that follows.
func (p *TeamsPerson) GetsCard(text string) teamsfake.Post {
	p.office.t.Helper()
	return Only(p.office.t, TeamsCards(p.Says(text)))
}

// Clicks presses a button, and returns the new posts that follow.
func (p *TeamsPerson) Clicks(post teamsfake.Post, action string) []teamsfake.Post {
	p.office.t.Helper()
	return p.acts(func() teamsfake.Answer { return p.Click(post, action) })
}

// Fills sends the dialog that the last click opened, and returns the new posts that follow.
func (p *TeamsPerson) Fills(values map[string]string) []teamsfake.Post {
	p.office.t.Helper()
	require.NotNil(p.office.t, p.Answer.Dialog, "no dialog is open")
	return p.acts(func() teamsfake.Answer { return p.Submit(*p.Answer.Dialog, values) })
}

func (p *TeamsPerson) acts(act func() teamsfake.Answer) []teamsfake.Post {
	p.office.t.Helper()
	return p.office.TeamsPostsAfter(func() {
		p.Answer = act()
		require.Equal(p.office.t, http.StatusOK, p.Answer.Status)
	})
}

// IsToldPrivately checks the note that the last click got.
func (p *TeamsPerson) IsToldPrivately(text string) {
	p.office.t.Helper()
	require.Contains(p.office.t, p.Answer.Note, text)
}

// TeamsCards returns the posts that can be confirmed.
func TeamsCards(posts []teamsfake.Post) []teamsfake.Post {
	return slices.DeleteFunc(slices.Clone(posts), func(post teamsfake.Post) bool { return !teamsfake.WithButton("confirm")(post) })
}

// TeamsPostsAfter returns the posts in Teams that an act leads to, once Errand has settled.
func (o *Office) TeamsPostsAfter(act func()) []teamsfake.Post {
	o.t.Helper()
	before := o.Teams.Posts()
	act()
	o.Settle()
	return slices.DeleteFunc(o.Teams.Posts(), func(post teamsfake.Post) bool { return slices.ContainsFunc(before, teamsfake.Is(post)) })
}

// NowInTeams returns what has become of a post.
func (o *Office) NowInTeams(post teamsfake.Post) teamsfake.Post {
	o.t.Helper()
	return o.Teams.WaitPost(teamsfake.Is(post))
}
