package mcp

import (
	"math"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/maypok86/otter/v2"

	"errand/integrations/kind"
	"errand/locales"
)

// restarts remembers how each session's program has fared, so that one
// person's wrong key holds back nobody else.
type restarts struct {
	histories *otter.Cache[sessionKey, *history]
}

func newRestarts() *restarts {
	return &restarts{otter.Must(&otter.Options[sessionKey, *history]{MaximumSize: maxSessions})}
}

func (r *restarts) of(conn kind.Conn) *history {
	fresh := &history{pauses: backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, MaxInterval: time.Minute}}
	if conn.Session == "" {
		return fresh
	}
	h, _ := r.histories.SetIfAbsent(sessionKey{conn.Integration, conn.Session}, fresh)
	return h
}

type history struct {
	mu        sync.Mutex
	pauses    backoff.ExponentialBackOff
	failure   error
	notBefore time.Time
}

func (h *history) mayStart() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if wait := time.Until(h.notBefore); wait > 0 {
		return locales.E("mcp.program_resting", "Failure", h.failure, "Seconds", math.Ceil(wait.Seconds()))
	}
	return nil
}

// failed allows a restart at once, and after that with growing pauses.
func (h *history) failed(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		h.notBefore = time.Now().Add(h.pauses.NextBackOff())
	}
	h.failure = cause
}

func (h *history) worked() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = nil
	h.pauses.Reset()
}
