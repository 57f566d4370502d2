package slack

import (
	"context"
	"time"

	"errand/bot/message"
	"errand/bot/surface"
)

// Stream shows nothing before the answer is ready.
func (a *App) Stream(surface.Address, time.Time) surface.Stream { return silentStream{} }

type silentStream struct{}

func (silentStream) Write(string)   {}
func (silentStream) Working(string) {}
func (silentStream) Abandon()       {}

func (silentStream) Finish(context.Context, string, message.Message) (surface.Ref, bool, error) {
	return "", false, nil
}
