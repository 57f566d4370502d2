package harness

import (
	"slices"

	"errand/bot/slack/slackfake"
	"errand/bot/teams/teamsfake"
)

// Chatter is a person on any surface. No method waits for Errand's work, unless it says so.
type Chatter interface {
	// Write sends a private message, and returns a way to deliver it again.
	Write(text string) (again func())
	// Mention starts a thread in a channel, and returns a way to read the replies. It returns nil where there are no channels.
	Mention(text string) (replies func() []Line)
	// General returns the id of a channel that Errand is in, and a way to read its posts there.
	General() (id string, posts func() []Line)
	// Lines returns what Errand has said in private, as it is now.
	Lines() []Line
	// Reminders returns where Errand asks for accounts.
	Reminders() []Line
	// Notes returns the passing notes that only this person has seen.
	Notes() string
	// AwaitDraft returns once an answer in progress shows some words.
	AwaitDraft(words string)
	// Press presses a button as a line once showed it, even if that is somebody else's.
	Press(line Line, action string)
	// Fill opens a button's form, and sends it with some values. Its faults become notes.
	Fill(line Line, action string, values map[string]string)
	// Follow opens the page that a button leads to.
	Follow(line Line, action string) Page
	// Throttle has the platform turn the next post away for a second, if there is a platform.
	Throttle()
}

// Line is one of Errand's messages.
type Line struct {
	ID, Text string
	// Actions are those of its buttons.
	Actions []string

	slack slackfake.Post
	teams teamsfake.Post
	web   Page
}

// Offers reports whether the line has a button.
func (l Line) Offers(action string) bool { return slices.Contains(l.Actions, action) }
