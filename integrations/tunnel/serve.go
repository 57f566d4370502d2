package tunnel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"
)

// Dial connects to a host and port.
type Dial func(ctx context.Context, target string) (net.Conn, error)

// Serve makes the connections that a Session asks for, until the socket or the context ends.
func Serve(ctx context.Context, socket net.Conn, dial Dial) error {
	mux, _ := yamux.Server(socket, config()) // only a bad config fails
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer mux.Close() // before the connections, whose end must not pass for the service's own
	var open atomic.Int32
	for {
		raw, err := mux.AcceptStreamWithContext(ctx)
		if err != nil {
			return err
		}
		go func() {
			defer open.Add(-1)
			carry(ctx, &stream{Stream: raw}, dial, open.Add(1) > mostStreams)
		}()
	}
}

func carry(ctx context.Context, near *stream, dial Dial, busy bool) {
	defer near.Close()
	var asked request
	_ = near.SetReadDeadline(time.Now().Add(connectTimeout)) // it cannot fail
	if receive(near, &asked) != nil {
		return
	}
	_ = near.SetReadDeadline(time.Time{})
	far, err := net.Conn(nil), error(&Failure{Reason: Busy})
	if !busy {
		far, err = dial(ctx, asked.Target)
	}
	if err != nil {
		if !errors.Is(err, ErrDropped) && ctx.Err() == nil {
			_ = send(near, reply{failureOf(err)}) // nobody is left to tell otherwise
		}
		return
	}
	defer far.Close()
	if send(near, reply{}) != nil {
		return
	}
	// Either side's end closes both, so that a query whose caller has gone stops.
	ended := make(chan struct{}, 2)
	go pump(far, near, ended)
	go pump(near, far, ended)
	select {
	case <-ended:
	case <-near.Session().CloseChan():
	}
	if isLost(far) {
		_ = near.Session().Close()
	}
}

// isLost reports whether a connection was itself in a tunnel that has ended, which a relay must pass on as such.
func isLost(conn net.Conn) bool {
	inner, relayed := conn.(*stream)
	return relayed && inner.Session().IsClosed()
}

// pump hides the sockets' own ways of copying, which would each take a larger buffer.
func pump(to io.Writer, from io.Reader, ended chan<- struct{}) {
	_, _ = io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, make([]byte, bufferSize)) // any error is the end
	ended <- struct{}{}
}

func failureOf(err error) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // the rest repeats the target
	}
	return &Failure{Unreachable, fmt.Sprintf("%.300s", err)}
}
