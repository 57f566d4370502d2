// Package work keeps count of what a process has under way, so that it can wait for it.
package work

import (
	"context"
	"log/slog"
	"runtime/debug"
	"sync"
)

// Group runs work that outlives the request that started it. Work may start
// more work, also while somebody waits.
type Group struct {
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex
	running int
	idle    chan struct{}
}

// NewGroup returns an idle group.
func NewGroup() *Group {
	g := &Group{idle: make(chan struct{})}
	g.ctx, g.cancel = context.WithCancel(context.Background())
	close(g.idle)
	return g
}

// Go starts work. A panic ends that work alone, and its lease then lapses.
func (g *Group) Go(do func(context.Context)) {
	g.mu.Lock()
	if g.running++; g.running == 1 {
		g.idle = make(chan struct{})
	}
	g.mu.Unlock()
	go func() {
		defer g.done()
		do(g.ctx)
	}()
}

func (g *Group) done() {
	if cause := recover(); cause != nil {
		slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.running--; g.running == 0 {
		close(g.idle)
	}
}

// Idle is closed once nothing runs.
func (g *Group) Idle() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.idle
}

// IsIdle reports whether nothing runs now.
func (g *Group) IsIdle() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.running == 0
}

// Stop waits for the work until ctx ends, and then cancels what is left.
func (g *Group) Stop(ctx context.Context) {
	select {
	case <-g.Idle():
	case <-ctx.Done():
	}
	g.cancel()
	<-g.Idle()
}

// Context ends when the group's work is cancelled.
func (g *Group) Context() context.Context { return g.ctx }
