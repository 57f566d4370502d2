package setup

import (
	"context"

	"errand/bot/surface"
)

var _ surface.Lobby = (*connection)(nil)

// Enter implements surface.Lobby.
func (c *connection) Enter(ctx context.Context, entered surface.Entered) error {
	if err := c.take(ctx); err != nil {
		return err
	}
	entered.Profile = c.inThisTeam(entered.Profile)
	return c.inbox.Enter(ctx, entered)
}

// Ask implements surface.Lobby.
func (c *connection) Ask(ctx context.Context, question surface.Question) (string, error) {
	if err := c.take(ctx); err != nil {
		return "", err
	}
	question.Profile = c.inThisTeam(question.Profile)
	return c.inbox.Ask(ctx, question)
}

// Recheck implements surface.Lobby.
func (c *connection) Recheck(ctx context.Context, hint surface.Hint) error {
	if err := c.adopt(ctx); err != nil {
		return err
	}
	return c.inbox.Recheck(ctx, hint)
}
