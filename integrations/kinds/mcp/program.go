package mcp

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"errand/integrations/kind"
)

const (
	// startTimeout leaves npx and uvx the time to download a package.
	startTimeout = 2 * time.Minute
	// hungAfter is how many calls in a row may time out before the program is replaced.
	hungAfter = 3
)

func (k *Kind) openProgram(ctx context.Context, conn kind.Conn) (*session, error) {
	if err := k.Allows(conn.Command); err != nil {
		return nil, err
	}
	env, err := environment(conn.Env)
	if err != nil {
		return nil, err
	}
	history := k.restarts.of(conn)
	if err := history.mayStart(); err != nil {
		return nil, err
	}
	p, err := startProcess(conn.Command, env)
	if err != nil {
		history.failed(err)
		return nil, err
	}
	t := transport.NewIO(p.output, p, nil)
	transport.WithCommandLogger(silent)(t)
	l := &programLink{Stdio: t, process: p, history: history}
	s := k.newSession(l)
	_ = t.Start(s.alive) // fails only once closed
	ctx, stop := context.WithTimeout(ctx, startTimeout)
	defer stop()
	if err := s.handshake(ctx); err != nil {
		if !p.hasExited() {
			err = p.withLastWords(err)
		}
		s.close()
		err = unknown(err) // nothing has lapsed that a second start would mend
		history.failed(err)
		return nil, err
	}
	l.started = true
	s.reportChanges(conn, true)
	return s, nil
}

type programLink struct {
	*transport.Stdio
	process *process
	history *history
	started bool
	noted   sync.Once
	// timeouts counts the calls that timed out since the last answer.
	timeouts atomic.Int32
}

func (*programLink) setVersion(string) {} // only HTTP repeats it outside the message

func (l *programLink) send(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	if ctx.Err() != nil {
		return nil, notSent(interrupted(ctx))
	}
	if l.process.hasExited() || l.timeouts.Load() >= hungAfter {
		return nil, lapsed(l.ended())
	}
	type reply struct {
		response *transport.JSONRPCResponse
		err      error
	}
	// The transport does not heed the context while it writes to a full pipe.
	replied := make(chan reply, 1)
	go func() {
		response, err := l.SendRequest(ctx, request)
		replied <- reply{response, err}
	}()
	var r reply
	select {
	case r = <-replied:
	case <-ctx.Done():
		r.err = ctx.Err()
	}
	switch {
	case r.err == nil:
		l.timeouts.Store(0)
		if l.started {
			l.history.worked()
		}
		return r.response, nil
	case ctx.Err() != nil:
		if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			l.timeouts.Add(1)
		}
		return nil, interrupted(ctx)
	case errors.Is(r.err, errUnwritten):
		return nil, lapsed(l.ended())
	default:
		return nil, l.ended()
	}
}

// ended makes sure that a program which no longer talks is gone, and says why it is.
func (l *programLink) ended() error {
	l.process.stop()
	if l.started && !l.process.overLimit {
		l.noted.Do(func() { l.history.failed(l.process.why) })
	}
	return l.process.why
}
