package mcp

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
)

// A ledger opens sessions that reach nothing, and records their lives.
type ledger struct {
	mu     sync.Mutex
	events []string
	delay  time.Duration
}

type ledgerLink struct {
	link
	close func()
}

func (l ledgerLink) Close() error {
	l.close()
	return nil
}

func (l *ledger) note(event string) {
	time.Sleep(l.delay)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, event)
}

func (l *ledger) open(_ context.Context, conn kind.Conn) (*session, error) {
	if l.note("+" + conn.Session); conn.Session == "broken" {
		return nil, errors.New("down")
	}
	return &session{end: func() {}, link: ledgerLink{close: func() { l.note("-" + conn.Session) }}}, nil
}

func (l *ledger) expect(t *testing.T, events ...string) {
	t.Helper()
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	assert.Equal(t, events, l.events)
	l.events = nil
}

func take(t *testing.T, p *pool, name string) *entry {
	e, err := p.acquire(t.Context(), kind.Conn{Session: name})
	require.NoError(t, err)
	return e
}

func TestOnlyIdleSessionsAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l ledger
		p := newPool(10, l.open)
		busy := take(t, p, "busy")
		p.release(take(t, p, "idle"), false)
		time.Sleep(idleTimeout - time.Second)
		p.release(take(t, p, "idle"), false)
		time.Sleep(idleTimeout - time.Second)
		l.expect(t, "+busy", "+idle")

		time.Sleep(time.Second)
		l.expect(t, "-idle")

		p.release(take(t, p, "busy"), true)
		l.expect(t)
		p.release(busy, false)
		l.expect(t, "-busy")
	})
}

func TestAFullPoolDisplacesTheLongestIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := ledger{delay: time.Second}
		p := newPool(2, l.open)
		p.evictFirst = true
		defer p.close()
		for _, name := range []string{"a", "b", "a"} {
			p.release(take(t, p, name), false)
		}
		take(t, p, "c")
		take(t, p, "a")
		l.expect(t, "+a", "+b", "-b", "+c")

		_, err := p.acquire(t.Context(), kind.Conn{Session: "d"})
		assert.ErrorIs(t, err, kind.ErrNotSent)
	})
}

func TestAnOpeningOutlivesAnImpatientCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := ledger{delay: time.Second}
		p := newPool(2, l.open)
		defer p.close()
		ctx, stop := context.WithTimeout(t.Context(), time.Millisecond)
		defer stop()
		_, err := p.acquire(ctx, kind.Conn{Session: "a"})
		assert.ErrorIs(t, err, kind.ErrNotSent)
		assert.ErrorIs(t, err, context.DeadlineExceeded)

		take(t, p, "a")
		l.expect(t, "+a")
	})
}

func TestAFailedOpeningIsNotKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l ledger
		p := newPool(1, l.open)
		for range 2 {
			_, err := p.acquire(t.Context(), kind.Conn{Session: "broken"})
			assert.ErrorContains(t, err, "down")
		}
		l.expect(t, "+broken", "+broken")
	})
}
