package slack

import (
	"cmp"
	"context"
	"slices"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

var _ surface.Roster = (*App)(nil)

// Groups returns the user groups that are not disabled.
func (a *App) Groups(ctx context.Context) ([]surface.Group, error) {
	self, err := a.self(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := a.api.GetUserGroupsContext(ctx, slackgo.GetUserGroupsOptionIncludeUsers(true), slackgo.GetUserGroupsOptionTeamID(self.TeamID))
	if slices.Contains([]string{"plan_upgrade_required", "paid_teams_only"}, refusal(err).Err) {
		return nil, nil
	}
	if err == nil && listed == nil {
		err = errNoResult
	}
	var groups []surface.Group
	for _, group := range listed {
		if group.DateDelete == 0 {
			groups = append(groups, surface.Group{ID: group.ID, Name: cmp.Or(group.Handle, group.Name), Users: group.Users})
		}
	}
	return groups, failure("usergroups.list", err)
}

// Members returns all users, and waits while Slack throttles.
func (a *App) Members(ctx context.Context) ([]surface.Member, error) {
	const perPage = 1000
	self, err := a.self(ctx)
	if err != nil {
		return nil, err
	}
	var members []surface.Member
	users, err := a.api.GetUsersContext(ctx, slackgo.GetUsersOptionLimit(perPage), slackgo.GetUsersOptionTeamID(self.TeamID))
	for i := range users {
		members = append(members, member(&users[i], self))
	}
	return members, failure("users.list", err)
}

// Member returns one user.
func (a *App) Member(ctx context.Context, id string) (surface.Member, error) {
	self, err := a.self(ctx)
	if err != nil {
		return surface.Member{}, err
	}
	user, err := a.api.GetUserInfoContext(ctx, id)
	if err == nil && user.ID == "" {
		err = errNoResult
	}
	if err != nil {
		return surface.Member{}, failure("users.info", err)
	}
	return member(user, self), nil
}

func member(user *slackgo.User, self *slackgo.AuthTestResponse) surface.Member {
	return surface.Member{User: user.ID, Gone: user.Deleted, Profile: profile(user, self)}
}
