package harness

import (
	"net/http"

	"github.com/stretchr/testify/require"

	"errand/bot/teams/teamsfake"
)

type teamsChatter struct {
	*TeamsPerson
	notes string
}

// TeamsChatter adds somebody to Teams alone.
func (o *Office) TeamsChatter(email string) Chatter {
	return &teamsChatter{TeamsPerson: o.AddTeamsPerson(teamsfake.User{Email: email})}
}

func (c *teamsChatter) ok(status int) { require.Equal(c.office.t, http.StatusOK, status) }

func (c *teamsChatter) lines(match teamsfake.Match) (lines []Line) {
	for _, post := range c.office.Teams.Posts(match) {
		line := Line{ID: post.ID, Text: post.Text, teams: post}
		for _, button := range post.Buttons {
			line.Actions = append(line.Actions, button.Action)
		}
		lines = append(lines, line)
	}
	return lines
}

func (c *teamsChatter) Write(text string) func() {
	sent := c.DM(text)
	c.ok(sent.Status)
	return func() { c.ok(sent.Retry()) }
}

func (c *teamsChatter) General() (string, func() []Line) {
	c.Mention("new") // a bot can write only where it has heard from
	c.office.Settle()
	return teamsfake.General, func() []Line { return c.lines(teamsfake.In(teamsfake.General)) }
}

func (c *teamsChatter) Mention(text string) func() []Line {
	sent := c.User.Mention(teamsfake.General, text)
	return func() []Line { return c.lines(teamsfake.InThread(sent)) }
}

func (c *teamsChatter) Lines() []Line     { return c.lines(teamsfake.In(c.Channel)) }
func (c *teamsChatter) Reminders() []Line { return c.Lines() }
func (c *teamsChatter) Notes() string     { return c.notes }

func (c *teamsChatter) AwaitDraft(words string) {
	c.office.Teams.WaitDraft(teamsfake.In(c.Channel), teamsfake.Containing(words))
}

func (c *teamsChatter) Press(line Line, action string) {
	c.Answer = c.Click(line.teams, action)
	c.ok(c.Answer.Status)
	c.notes += c.Answer.Note
}

func (c *teamsChatter) dialog(line Line, action string) teamsfake.Post {
	c.Press(line, action)
	require.NotNil(c.office.t, c.Answer.Dialog)
	return *c.Answer.Dialog
}

func (c *teamsChatter) Fill(line Line, action string, values map[string]string) {
	answer := c.Submit(c.dialog(line, action), values)
	if c.ok(answer.Status); answer.Dialog != nil {
		c.notes += answer.Dialog.Text
	}
}

func (c *teamsChatter) Follow(line Line, action string) Page {
	return c.office.NewBrowser().Open(c.dialog(line, action).Button("open", "").URL)
}

func (c *teamsChatter) Throttle() { c.office.Teams.Throttle(teamsfake.Send, 1) }
