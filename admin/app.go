// Package admin is Errand's HTTP server.
package admin

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/gofiber/fiber/v2/middleware/recover"

	"errand/bot/slack"
	"errand/bot/surface"
	"errand/models"
)

// Options are what the server mounts.
type Options struct {
	Store *models.Store
	// Slack and SlackInbox are nil unless Slack is set up.
	Slack      *slack.App
	SlackInbox surface.Inbox
}

// New returns the app.
func New(options Options) *fiber.App {
	app := fiber.New(fiber.Config{
		DisableStartupMessage: true,
		Immutable:             true, // turns outlive requests
		BodyLimit:             4 << 20,
		ReadBufferSize:        8 << 10,
		ReadTimeout:           30 * time.Second,
		IdleTimeout:           2 * time.Minute,
	})
	app.Use(recover.New(recover.Config{EnableStackTrace: true}))
	app.Get("/healthz", func(c *fiber.Ctx) error { return c.JSON(health{Status: ok}) })
	app.Get("/readyz", options.ready)
	if options.Slack != nil {
		app.Post(slack.EventsPath, options.slackEvent)
	}
	return app
}

func (o Options) slackEvent(c *fiber.Ctx) error {
	header := http.Header{}
	for name, value := range c.Request().Header.All() {
		header.Add(string(name), string(value))
	}
	// The raw body, as Body would unpack a compressed one before its signature is checked.
	status, response := o.Slack.Receive(context.Background(), o.SlackInbox, header, c.Request().Body())
	if len(response) > 0 {
		c.Type("json")
	}
	return c.Status(status).Send(response)
}

const ok = "ok"

type health struct {
	Status   string `json:"status"`
	Database string `json:"database,omitempty"`
	Slack    string `json:"slack,omitempty"`
}

// ready tells anyone which part fails, and only the log why.
func (o Options) ready(c *fiber.Ctx) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	report := health{Status: ok}
	judge := func(part string, err error) string {
		if err == nil {
			return ok
		}
		slog.Warn("not ready", "part", part, "error", err)
		report.Status = "failing"
		c.Status(http.StatusServiceUnavailable)
		return report.Status
	}
	_, err := o.Store.Read(ctx, o.Store.Home).AccessVersion()
	report.Database = judge("database", err)
	if o.Slack != nil {
		report.Slack = judge("slack", o.Slack.Health())
	}
	return c.JSON(report)
}
