package dispatch

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"errand/integrations/kind"
)

// What one call may ask.
const (
	mostQuestions = 5
	largestSchema = 64 << 10
)

// clock ends a call that takes too long. It stands still while a person is asked.
type clock struct {
	timer *time.Timer
	limit time.Duration
	asked atomic.Int32
	// asking lets one question wait at a time.
	asking sync.Mutex
}

func startClock(ctx context.Context, limit time.Duration) (_ context.Context, _ *clock, stop func()) {
	ctx, end := context.WithCancelCause(ctx)
	c := &clock{limit: limit, timer: time.AfterFunc(limit, func() { end(context.DeadlineExceeded) })}
	return ctx, c, func() {
		c.timer.Stop()
		end(nil)
	}
}

// pausing bounds and masks a source's questions. After each, the source has its full time again.
func (c *clock) pausing(ask kind.Asker, mask func(string) string) kind.Asker {
	return func(ctx context.Context, q kind.Question) kind.Reply {
		if c.asked.Add(1) > mostQuestions || len(q.Schema) > largestSchema {
			return kind.Reply{Action: kind.Decline}
		}
		if q.Message, q.Schema = mask(q.Message), json.RawMessage(mask(string(q.Schema))); !json.Valid(q.Schema) {
			return kind.Reply{Action: kind.Decline}
		}
		c.asking.Lock()
		defer c.asking.Unlock()
		if !c.timer.Stop() {
			return kind.Reply{Action: kind.Cancel}
		}
		defer c.timer.Reset(c.limit)
		return ask(ctx, q)
	}
}
