package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"errand/admin"
	"errand/bot/outbox"
	"errand/bot/reminders"
	"errand/bot/slack"
	"errand/locales"
	"errand/models/jobs"
	"errand/models/people"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{Use: "serve", Short: lang.T("cli.serve"), Args: positional(0, 0), RunE: wired(serve)}
}

func serve(ctx context.Context, e *errand, _ []string) error {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	model, err := e.model()
	if err != nil {
		return err
	}
	runner := e.runner(model)
	mounts, err := e.mounts()
	if err != nil {
		return err
	}
	if mounts.Slack, err = e.slack(ctx); err != nil {
		return err
	}
	listener, address, err := e.listen()
	if err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(ctx)
	if mounts.Slack != nil {
		mounts.SlackInbox = runner.Connect(outbox.Place{Workspace: e.store.Home, Name: "slack"}, mounts.Slack)
		if e.SlackAppToken != "" {
			parts.Go(func() error { return unlessEnded(ctx, mounts.Slack.Listen(ctx, mounts.SlackInbox)) })
		}
	}
	app, background := admin.New(mounts), jobs.NewSet()
	e.gate.Schedule(background)
	e.flow.Discoverer.Schedule(background)
	e.flow.Schedule(background)
	courier := reminders.Courier{Store: e.store, Directory: e.directory, Outbox: runner.Outbox, PublicURL: e.publicURL}
	(&reminders.Reminders{Courier: courier}).Schedule(background)
	parts.Go(func() error { courier.Run(ctx); return nil })
	parts.Go(func() error { return background.Run(ctx, e.store) })
	parts.Go(func() error { e.watcher.Run(ctx); return nil })
	parts.Go(func() error { return unlessEnded(ctx, app.Listener(listener)) })
	parts.Go(func() error {
		runner.Run(ctx)
		_ = listener.Close()                         // in case the app has not taken it yet
		_ = app.ShutdownWithTimeout(5 * time.Second) // what is not acknowledged by then, Slack sends again
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
		defer cancel()
		runner.Drain(last)
		e.work.Stop(last)
		return nil
	})
	if warning, _ := courier.AddressWarning(ctx, e.store.Home); !warning.IsZero() { // the first round of reminders reports a failure
		tell(locales.T("cli.warning", "Text", warning))
	}
	e.greet(ctx, address, model != nil)
	return parts.Wait()
}

func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the end cut it short
	}
	return err
}

// slack returns nil if Slack is not set up.
func (e *errand) slack(ctx context.Context) (*slack.App, error) {
	switch credentials := e.SlackSigningSecret + e.SlackAppToken; {
	case e.SlackBotToken == "" && credentials == "":
		return nil, nil
	case e.SlackBotToken == "":
		return nil, locales.E("settings.needs", "Name", "Slack", "Other", "SLACK_BOT_TOKEN")
	case credentials == "":
		return nil, locales.E("serve.slack_needs_secret")
	}
	app := slack.New(slack.Config{BotToken: e.SlackBotToken, SigningSecret: e.SlackSigningSecret, AppToken: e.SlackAppToken, APIURL: e.SlackAPIURL, AgentView: e.SlackAgentView})
	if err := app.Connect(ctx); errors.Is(err, slack.ErrBadToken) {
		return nil, err
	} else if err != nil {
		slog.Warn("reach Slack", "error", err) // the first event tries again
	}
	return app, nil
}

func (e *errand) greet(ctx context.Context, address string, hasModel bool) {
	if first, err := people.FirstAdmin(e.store.Read(ctx, e.store.Home)); err == nil && first == nil {
		tell(locales.T("serve.no_admin"))
	}
	if !hasModel {
		tell(locales.T("serve.no_model"))
	}
	if e.SlackBotToken == "" {
		tell(locales.T("serve.no_slack"))
	}
	tell(locales.T("serve.listening", "URL", address))
}

func slackManifestCommand() *cobra.Command {
	var socketMode bool
	command := &cobra.Command{Use: "manifest", Short: lang.T("cli.slack_manifest"), Args: positional(0, 0), RunE: func(*cobra.Command, []string) error {
		s, err := loadSettings()
		if err != nil {
			return err
		}
		if socketMode = socketMode || s.SlackAppToken != ""; !socketMode && !strings.HasPrefix(strings.ToLower(s.URL), "https://") {
			socketMode = true
			tell(locales.T("cli.manifest_needs_url"))
		}
		text, err := slack.Manifest(s.publicURL(), socketMode, s.SlackAgentView, lang)
		if err == nil {
			_, err = os.Stdout.Write(text)
		}
		return err
	}}
	command.Flags().BoolVar(&socketMode, "socket-mode", false, lang.T("cli.flag.socket_mode"))
	return command
}
