package slack

import (
	"cmp"
	"context"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

func (a *App) profileOf(userID string) func(context.Context) (surface.Profile, error) {
	return func(ctx context.Context) (surface.Profile, error) {
		self, err := a.self(ctx)
		if err != nil {
			return surface.Profile{}, err
		}
		user, err := a.api.GetUserInfoContext(ctx, userID)
		if code := refusal(err).Err; code == "user_not_found" || code == "user_not_visible" {
			return surface.Profile{Outsider: true}, nil
		}
		if err == nil && user.ID == "" {
			err = errNoResult
		}
		if err != nil {
			return surface.Profile{}, failure("users.info", err)
		}
		return profile(user, self), nil
	}
}

func profile(user *slackgo.User, self *slackgo.AuthTestResponse) surface.Profile {
	found := surface.Profile{
		Name:     cmp.Or(user.Profile.RealName, user.RealName, user.Profile.DisplayName, user.Name),
		Language: user.Locale,
		Timezone: user.TZ,
	}
	colleague := user.TeamID == self.TeamID || self.EnterpriseID != "" && user.Enterprise.EnterpriseID == self.EnterpriseID
	if !colleague || user.IsStranger || user.IsBot || user.Deleted {
		// Another organization can give its users any email, so it proves nothing.
		found.Outsider = true
		return found
	}
	found.Email = user.Profile.Email
	found.Guest = user.IsRestricted || user.IsUltraRestricted
	return found
}
