package slack

import (
	"context"
	"log/slog"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

// offerStop shows the agent view's spinner and Stop button until ending closes.
func (a *App) offerStop(in surface.Address, ending <-chan struct{}) {
	if !a.config.AgentView || in.Thread == "" {
		return
	}
	a.setStatus(in, slackgo.AgentSessionStatusProcessing)
	<-ending
	a.setStatus(in, slackgo.AgentSessionStatusActive)
}

func (a *App) hearStop(ctx context.Context, inbox surface.Inbox, e event) error {
	self, err := a.self(ctx)
	if err != nil {
		return err
	}
	at := address(e.User, e.Channel, e.ThreadTS)
	key := self.TeamID + ":" + e.Channel + ":stop:" + e.EventTS
	if err := inbox.Hear(ctx, surface.Said{Key: key, At: at, Stop: true, Profile: a.profileOf(e.User)}); err != nil {
		return err
	}
	// Slack leaves the spinner to the app, and the turn behind it may be gone.
	go a.setStatus(at, slackgo.AgentSessionStatusActive)
	return nil
}

func (a *App) setStatus(in surface.Address, status string) {
	_, err := a.api.SetAgentSessionStatusContext(context.Background(), slackgo.AgentSessionSetStatusParameters{
		ChannelID: in.Channel, ThreadTS: in.Thread, Status: status,
	})
	if err != nil {
		slog.Warn("Slack agent status not set", "status", status, "error", err)
	}
}
