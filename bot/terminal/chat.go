package terminal

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"errand/approvals"
	"errand/bot/commands"
	"errand/bot/message"
	"errand/bot/surface"
	"errand/bot/turns"
	"errand/models"
)

// Chat is the operator's conversation in one person's name.
type Chat struct {
	screen *Screen
	runner *turns.Runner
	inbox  *turns.Inbox
	person *models.Person
}

// Standing is how an exchange ended.
type Standing int

// The standings, from the best to the worst.
const (
	Answered Standing = iota
	Waiting
	Failed
)

// Open starts a chat.
func Open(runner *turns.Runner, person *models.Person, screen *Screen) *Chat {
	return &Chat{screen: screen, runner: runner, inbox: runner.Attend(person, screen), person: person}
}

func (c *Chat) address() surface.Address { return surface.Address{User: string(c.person.ID)} }

// Say sends a line, and returns once all that follows from it has been printed.
func (c *Chat) Say(ctx context.Context, line string) (Standing, error) {
	c.screen.mu.Lock()
	clear(c.screen.shown)
	c.screen.mu.Unlock()
	pressed, err := c.press(ctx, commands.Parse(line))
	if err == nil && !pressed {
		err = c.hear(ctx, surface.Said{Text: line})
	}
	if err == nil {
		err = c.runner.Settle(ctx)
	}
	return c.standing(), err
}

// Stop ends the turn that Say waits for.
func (c *Chat) Stop(ctx context.Context) error { return c.hear(ctx, surface.Said{Stop: true}) }

func (c *Chat) hear(ctx context.Context, said surface.Said) error {
	said.Key, said.At = string(models.NewID()), c.address()
	for {
		if err := c.inbox.Hear(ctx, said); !errors.Is(err, turns.ErrBusy) {
			return err
		}
		if err := c.runner.Sweep(ctx); err != nil {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}

var buttons = map[commands.Verb]message.Action{commands.Confirm: message.Confirm, commands.Reject: message.Reject, commands.Show: message.ShowAll, commands.Undo: message.Undo}

// press treats a card's word as a click. "show me …" is a message like any other.
func (c *Chat) press(ctx context.Context, command commands.Command) (pressed bool, err error) {
	action, isButton := buttons[command.Verb]
	if !isButton {
		return false, nil
	}
	find := approvals.Waiting
	if action == message.Undo {
		find = approvals.Undoable
	}
	open, err := find(c.runner.Store.Read(ctx, c.person.WorkspaceID), c.inbox.ThreadID(c.person.ID, c.address()))
	if err != nil {
		return false, err
	}
	if command.Rest != "" {
		open = slices.DeleteFunc(open, func(call *models.Call) bool { return !strings.EqualFold(code(string(call.ID)), command.Rest) })
	}
	switch {
	case len(open) == 1 && action == message.Undo && command.Rest != "": // the word alone may mean something later
		return true, c.inbox.Click(ctx, surface.Click{At: c.address(), Action: action, ID: string(open[0].ID)})
	case len(open) == 1 && action != message.Undo:
		return true, c.inbox.Click(ctx, surface.Click{At: c.address(), Action: action, ID: c.screen.refOf(open[0].ID)})
	case len(open) == 0 && (command.Rest != "" || action == message.Undo):
		return false, nil
	case len(open) == 0:
		return true, c.screen.Whisper(ctx, c.address(), c.screen.Lang.T("terminal.no_card"))
	}
	var choices []string
	for _, call := range open {
		choices = append(choices, "  "+code(string(call.ID))+"  "+call.Tool+" "+call.Arguments)
	}
	which := c.screen.Lang.T("terminal.which_card", "Word", command.Verb)
	if action == message.Undo {
		which = c.screen.Lang.T("terminal.which_undo")
	}
	return true, c.screen.Whisper(ctx, c.address(), which+"\n"+strings.Join(choices, "\n"))
}

func (c *Chat) standing() (worst Standing) {
	c.screen.mu.Lock()
	defer c.screen.mu.Unlock()
	for _, m := range c.screen.shown {
		if slices.ContainsFunc(m.Buttons, func(b message.Button) bool { return b.Action == message.Confirm || b.Action == message.Connect }) {
			worst = max(worst, Waiting)
		} else if len(m.Status) > 0 {
			worst = max(worst, standings[m.Status[len(m.Status)-1].Tone])
		}
	}
	return worst
}

var standings = map[message.Tone]Standing{message.Pending: Waiting, message.Warning: Failed, message.Bad: Failed}
