package slack

import (
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"errand/bot/surface"
)

// budget is the share of Slack's rate limits that drafts may use. The limits
// hold for the whole workspace: a minute has 20 stream starts, 100 appends and
// 50 updates. Each draft takes up to two updates of its own, for its first
// words and its last, and cards need the rest.
type budget struct {
	drafts, edits, appends *rate.Limiter
	pausedUntil            atomic.Pointer[time.Time]
}

func newBudget() *budget {
	perMinute := func(calls, burst int) *rate.Limiter {
		return rate.NewLimiter(rate.Every(time.Minute/time.Duration(calls)), burst)
	}
	return &budget{drafts: perMinute(10, 5), edits: perMinute(15, 5), appends: perMinute(60, 20)}
}

func (b *budget) spend(calls *rate.Limiter) bool { return !b.paused() && calls.Allow() }

func (b *budget) paused() bool {
	until := b.pausedUntil.Load()
	return until != nil && time.Now().Before(*until)
}

// heed pauses all drafts for as long as Slack asks. It ignores other errors.
func (b *budget) heed(err error) {
	if limited, ok := errors.AsType[surface.ThrottledError](err); ok {
		b.pausedUntil.Store(new(time.Now().Add(limited.RetryAfter)))
	}
}
