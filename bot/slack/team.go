package slack

import (
	"cmp"
	"context"
)

// Team is where an app is installed.
type Team struct {
	ID string `json:"id"`
	// Enterprise is empty outside Enterprise Grid.
	Enterprise string `json:"enterprise,omitempty"`
	Name       string `json:"name"`
	// Bot is the app's user name there.
	Bot string `json:"bot"`
}

// SharesUsersWith reports whether a user id means the same person in both teams.
func (t Team) SharesUsersWith(other Team) bool {
	return t.ID == other.ID || t.Enterprise != "" && t.Enterprise == other.Enterprise
}

// Team asks Slack, unless the app has learnt it before.
func (a *App) Team(ctx context.Context) (Team, error) {
	self, err := a.self(ctx)
	if err != nil {
		return Team{}, err
	}
	return Team{ID: self.TeamID, Enterprise: self.EnterpriseID, Name: cmp.Or(self.Team, self.TeamID), Bot: self.User}, nil
}
