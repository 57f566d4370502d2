package llmfake

import (
	"context"
	"sync"
	"testing"
	"time"
)

// patience only turns a test that would hang into one that fails.
const patience = time.Minute

// Hold blocks every reply that names it until it is released.
type Hold struct{ reached, released, abandoned signal }

type signal struct {
	done chan struct{}
	fire func()
}

func newSignal() signal {
	done := make(chan struct{})
	return signal{done, sync.OnceFunc(func() { close(done) })}
}

// NewHold returns a hold that is not yet released.
func NewHold() *Hold { return &Hold{newSignal(), newSignal(), newSignal()} }

// Reached waits until a reply has come to the hold.
func (h *Hold) Reached(t testing.TB) {
	t.Helper()
	await(t, h.reached.done, "no reply reached the hold")
}

// Abandoned waits until the client of a held reply has hung up.
func (h *Hold) Abandoned(t testing.TB) {
	t.Helper()
	await(t, h.abandoned.done, "the client did not hang up on the held reply")
}

// Release lets held replies go on, and later ones pass.
func (h *Hold) Release() { h.released.fire() }

// pass reports whether the client is still there.
func (h *Hold) pass(ctx context.Context) bool {
	if h == nil {
		return true
	}
	h.reached.fire()
	select {
	case <-h.released.done:
		return true
	case <-ctx.Done():
		h.abandoned.fire()
		return false
	}
}

func await(t testing.TB, done <-chan struct{}, complaint string) {
	t.Helper()
	select {
	case <-done:
	case <-time.After(patience):
		t.Fatal(complaint)
	}
}
