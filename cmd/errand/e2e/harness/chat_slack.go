package harness

import (
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
)

type slackChatter struct {
	*Person
	faults string
}

// SlackChatter adds somebody to Slack alone.
func (o *Office) SlackChatter(email string) Chatter {
	return &slackChatter{Person: o.AddPerson(slackfake.User{Email: email})}
}

func (c *slackChatter) ok(status int) { require.Equal(c.office.t, http.StatusOK, status) }

func (c *slackChatter) lines(match slackfake.Match) (lines []Line) {
	for _, post := range c.office.Slack.Posts(match) {
		line := Line{ID: post.TS, Text: post.Text, slack: post}
		for _, button := range post.Buttons {
			line.Actions = append(line.Actions, button.Action)
		}
		lines = append(lines, line)
	}
	return lines
}

func (c *slackChatter) Write(text string) func() {
	sent := c.DM(text)
	c.ok(sent.Status)
	return func() { c.ok(sent.Retry()) }
}

func (c *slackChatter) General() (string, func() []Line) {
	return slackfake.General, func() []Line { return c.lines(slackfake.In(slackfake.General)) }
}

func (c *slackChatter) Mention(text string) func() []Line {
	sent := c.User.Mention(slackfake.General, text)
	return func() []Line { return c.lines(slackfake.Under(sent)) }
}

func (c *slackChatter) Lines() []Line     { return c.lines(slackfake.In(c.Channel)) }
func (c *slackChatter) Reminders() []Line { return c.Lines() }

func (c *slackChatter) Notes() (notes string) {
	for _, note := range c.office.Slack.Ephemerals(slackfake.For(c.User)) {
		notes += note.Text + "\n"
	}
	return notes + c.faults
}

func (c *slackChatter) AwaitDraft(words string) {
	c.office.Slack.WaitDraft(slackfake.In(c.Channel), slackfake.Containing(words))
}

func (c *slackChatter) Press(line Line, action string) { c.ok(c.Click(line.slack, action)) }

func (c *slackChatter) Fill(line Line, action string, values map[string]string) {
	c.Press(line, action)
	faults, status := c.Submit(c.office.Slack.WaitModal(c.User), values)
	for _, fault := range faults {
		c.faults += fault + "\n"
	}
	c.ok(status)
}

func (c *slackChatter) Follow(line Line, action string) Page {
	c.Press(line, action)
	return c.office.NewBrowser().Open(line.slack.Button(action, "").URL)
}

func (c *slackChatter) Throttle() { c.office.Slack.Throttle("chat.postMessage", time.Second) }
