package slack

import (
	"context"
	"fmt"

	"errand/bot/surface"
)

var _ surface.Locator = (*App)(nil)

// Locate finds an active member or guest of the organization by their email.
func (a *App) Locate(ctx context.Context, email string) (string, surface.Profile, error) {
	user, err := a.api.GetUserByEmailContext(ctx, email)
	if err == nil && user.ID == "" {
		err = errNoResult
	}
	if err != nil {
		return "", surface.Profile{}, failure("users.lookupByEmail", err)
	}
	// Only users.info tells the language. It has a rate limit of its own, twice as high.
	found, err := a.profileOf(user.ID)(ctx)
	if err != nil {
		return "", surface.Profile{}, err
	}
	if found.Outsider {
		return "", surface.Profile{}, fmt.Errorf("user %s is not active in this organization: %w", user.ID, surface.ErrUndeliverable)
	}
	return user.ID, found, nil
}
