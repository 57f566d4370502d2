package mcp

import (
	"container/list"
	"context"
	"sync"
	"time"

	"errand/integrations/kind"
	"errand/locales"
)

const (
	idleTimeout = 15 * time.Minute
	// closingAtOnce keeps a shutdown from opening a connection per session.
	closingAtOnce = maxPrograms
	closeTimeout  = 5 * time.Second
)

// A pool keeps a bounded number of sessions, and closes none that is in use.
type pool struct {
	limit int
	open  func(context.Context, kind.Conn) (*session, error)
	// evictFirst makes a new session wait until the one it displaces is gone.
	evictFirst bool

	alive   context.Context
	end     context.CancelFunc
	closers chan struct{}
	running sync.WaitGroup // counts an entry until its session is closed

	mu      sync.Mutex
	entries map[*entry]struct{}
	byKey   map[sessionKey]*entry
	idle    list.List // of *entry, longest idle first
}

type sessionKey struct{ integration, session string }

type entry struct {
	key    sessionKey
	opened chan struct{} // closed once session or err is set
	closed chan struct{}

	session *session
	err     error

	users  int
	idle   *list.Element
	expiry *time.Timer
}

func newPool(limit int, open func(context.Context, kind.Conn) (*session, error)) *pool {
	p := &pool{
		limit: limit, open: open, closers: make(chan struct{}, closingAtOnce),
		entries: map[*entry]struct{}{}, byKey: map[sessionKey]*entry{},
	}
	p.alive, p.end = context.WithCancel(context.Background())
	return p
}

// acquire returns an open session, which the caller must release.
func (p *pool) acquire(ctx context.Context, conn kind.Conn) (*entry, error) {
	if ctx.Err() != nil {
		return nil, notSent(interrupted(ctx))
	}
	e, opener, err := p.join(conn)
	if err != nil {
		return nil, notSent(err)
	}
	select {
	case <-e.opened:
		err = e.err
	case <-ctx.Done():
		err = interrupted(ctx)
	}
	if err != nil {
		if p.release(e, false); !opener && conn.Token != nil && aboutCredentials(err) {
			return p.acquire(ctx, conn) // the token that failed was another caller's, and may have been renewed since
		}
		return nil, notSent(err)
	}
	return e, nil
}

func (p *pool) join(conn kind.Conn) (_ *entry, opener bool, _ error) {
	key := sessionKey{conn.Integration, conn.Session}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.alive.Err() != nil {
		return nil, false, locales.E("mcp.closed")
	}
	if e := p.byKey[key]; e != nil {
		p.wake(e)
		e.users++
		return e, false, nil
	}
	var displaced *entry
	if len(p.entries) >= p.limit {
		if p.idle.Len() == 0 {
			return nil, false, locales.E("mcp.full", "Limit", p.limit)
		}
		displaced = p.idle.Front().Value.(*entry)
		p.remove(displaced)
	}
	// The opening is a user too: it outlives a caller who stops waiting, as others may not.
	e := &entry{key: key, users: 2, opened: make(chan struct{}), closed: make(chan struct{})}
	p.entries[e] = struct{}{}
	if conn.Session != "" { // without a name, nothing says who may share it
		p.byKey[key] = e
	}
	p.running.Add(1)
	go p.fill(e, conn, displaced)
	return e, true, nil
}

func (p *pool) fill(e *entry, conn kind.Conn, displaced *entry) {
	if displaced != nil && p.evictFirst {
		<-displaced.closed
	}
	e.session, e.err = p.open(p.alive, conn)
	p.release(e, e.err != nil)
	close(e.opened)
}

// release gives a session back. A spent one is closed when its last user has left.
func (p *pool) release(e *entry, spent bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if spent && p.byKey[e.key] == e {
		delete(p.byKey, e.key)
	}
	if e.users--; e.users > 0 {
		return
	}
	if p.byKey[e.key] != e {
		p.remove(e)
		return
	}
	idle := p.idle.PushBack(e)
	e.idle = idle
	e.expiry = time.AfterFunc(idleTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if e.idle == idle {
			p.remove(e)
		}
	})
}

func (p *pool) wake(e *entry) {
	if e.idle != nil {
		p.idle.Remove(e.idle)
		e.expiry.Stop()
		e.idle, e.expiry = nil, nil
	}
}

func (p *pool) remove(e *entry) {
	if _, present := p.entries[e]; !present {
		return
	}
	p.wake(e)
	delete(p.entries, e)
	if p.byKey[e.key] == e {
		delete(p.byKey, e.key)
	}
	go func() {
		defer p.running.Done()
		defer close(e.closed)
		if <-e.opened; e.err == nil {
			p.closers <- struct{}{}
			e.session.close()
			<-p.closers
		}
	}()
}

// close waits only so long, as a server that hangs must not hold up a shutdown.
func (p *pool) close() {
	p.mu.Lock()
	p.end()
	for e := range p.entries {
		p.remove(e)
	}
	p.mu.Unlock()
	done := make(chan struct{})
	go func() {
		p.running.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(closeTimeout):
	}
}
