package approvals

import (
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"errand/locales"
)

// Limiter bounds each person's messages and calls in this process.
type Limiter struct {
	perMinute int
	buckets   *otter.Cache[string, *rate.Limiter]
}

// NewLimiter allows so many a minute, or any number for 0.
func NewLimiter(perMinute int) *Limiter {
	const mostPeople = 50_000
	return &Limiter{perMinute: perMinute, buckets: otter.Must(&otter.Options[string, *rate.Limiter]{MaximumSize: mostPeople})}
}

// Allow counts one message or call of somebody's.
func (l *Limiter) Allow(who string) bool { return l.allowAt(who, l.perMinute) }

func (l *Limiter) allowAt(who string, perMinute int) bool {
	if perMinute == 0 {
		return true
	}
	bucket, known := l.buckets.GetIfPresent(who)
	if !known || bucket.Burst() != perMinute {
		bucket, _ = l.buckets.Compute(who, func(old *rate.Limiter, known bool) (*rate.Limiter, otter.ComputeOp) {
			if known && old.Burst() == perMinute {
				return old, otter.CancelOp
			}
			return rate.NewLimiter(rate.Limit(perMinute)/60, perMinute), otter.WriteOp
		})
	}
	return bucket.Allow()
}

// Wait returns how long it takes until Allow reports true again.
func (l *Limiter) Wait(who string) time.Duration {
	bucket, known := l.buckets.GetIfPresent(who)
	if !known {
		return 0
	}
	return time.Duration(max(1-bucket.Tokens(), 0) * float64(time.Minute) / float64(l.perMinute))
}

// PerMinute returns the limit.
func (l *Limiter) PerMinute() int { return l.perMinute }

// Refusal is what to say when Allow reports false.
func (l *Limiter) Refusal() locales.Text { return locales.T("gate.too_fast", "Limit", l.perMinute) }
