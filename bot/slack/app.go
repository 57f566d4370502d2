// Package slack is the Slack surface. It turns Slack's events into what people
// said and clicked, and messages into posts.
package slack

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	slackgo "github.com/slack-go/slack"
	"golang.org/x/sync/singleflight"

	"errand/bot/surface"
)

// Config holds one Slack app's settings.
type Config struct {
	BotToken string
	// SigningSecret verifies what Receive gets. Without it, all is refused.
	SigningSecret string
	// AppToken opens the sockets of Listen.
	AppToken string
	// APIURL is Slack's own if empty.
	APIURL string
	// AgentView makes each direct message a thread, with a Stop button.
	AgentView bool
}

// App is one Slack app, installed in one organization.
type App struct {
	config     Config
	api        *slackgo.Client
	identity   atomic.Pointer[slackgo.AuthTestResponse]
	connecting singleflight.Group
	budget     *budget
	health     health
	// silence is how long a socket may go without a ping from Slack.
	silence time.Duration
}

var _ surface.Remote = (*App)(nil)

// New prepares an app. It makes no request.
func New(config Config) *App {
	base := strings.TrimSuffix(cmp.Or(config.APIURL, slackgo.APIURL), "/") + "/"
	return &App{
		config:  config,
		budget:  newBudget(),
		silence: socketSilence,
		api: slackgo.New(config.BotToken,
			slackgo.OptionAPIURL(base),
			slackgo.OptionAppLevelToken(config.AppToken),
			slackgo.OptionHTTPClient(pooledClient())),
	}
}

// Connect learns the app's team and bot user. Only ErrBadToken is final: after
// any other error, the next event tries again.
func (a *App) Connect(ctx context.Context) error {
	_, err := a.self(ctx)
	return err
}

func (a *App) self(ctx context.Context) (*slackgo.AuthTestResponse, error) {
	if known := a.identity.Load(); known != nil {
		return known, nil
	}
	// The call is shared, so it must outlive the caller who started it.
	asked := a.connecting.DoChan("", func() (any, error) {
		return nil, a.identify(context.WithoutCancel(ctx))
	})
	select {
	case result := <-asked:
		return a.identity.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (a *App) identify(ctx context.Context) error {
	identity, err := a.api.AuthTestContext(ctx)
	if err == nil && (identity.TeamID == "" || identity.UserID == "") {
		err = errNoResult
	}
	if err == nil && identity.BotID == "" {
		// With a person's token, Errand would write in their name.
		err = ErrBadToken
	}
	if err == nil {
		a.identity.Store(identity)
	}
	return a.health.noteToken(failure("auth.test", err))
}
