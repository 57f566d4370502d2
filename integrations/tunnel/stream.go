package tunnel

import (
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"errand/locales"
)

// ErrDropped means that the tunnel ended under a connection.
var ErrDropped = locales.E("tunnel.dropped")

// stream makes a yamux stream behave as drivers expect of a socket.
type stream struct {
	*yamux.Stream
	target string
	closed atomic.Bool
}

func (s *stream) Read(p []byte) (int, error) {
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := s.Stream.Read(p)
	return n, s.explain(err)
}

func (s *stream) Write(p []byte) (int, error) {
	if s.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := s.Stream.Write(p)
	return n, s.explain(err)
}

// explain keeps a lost tunnel from reading as the end of an answer.
func (s *stream) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case s.closed.Load():
		return net.ErrClosed
	case errors.Is(err, yamux.ErrTimeout):
		return os.ErrDeadlineExceeded
	case errors.Is(err, io.EOF) && !s.Session().IsClosed():
		return io.EOF
	}
	return ErrDropped
}

// Close wakes a reader and waits for nobody. yamux's own does neither.
func (s *stream) Close() error {
	if !s.closed.Swap(true) {
		_ = s.SetDeadline(time.Unix(1, 0)) // it cannot fail
		go s.Stream.Close()
	}
	return nil
}

// RemoteAddr is what PostgreSQL's driver dials to cancel a query.
func (s *stream) RemoteAddr() net.Addr { return address(s.target) }

type address string

func (address) Network() string  { return "tcp" }
func (a address) String() string { return string(a) }
