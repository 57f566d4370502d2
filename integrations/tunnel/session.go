package tunnel

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"
)

const (
	// A side that falls silent is given up within pingEvery + pingPatience.
	pingEvery, pingPatience = 5 * time.Second, 10 * time.Second
	connectTimeout          = 10 * time.Second
	mostStreams             = 1024
	bufferSize              = 16 << 10
	longestMessage          = 4 << 10
)

func config() *yamux.Config {
	c := yamux.DefaultConfig()
	c.KeepAliveInterval, c.ConnectionWriteTimeout, c.StreamCloseTimeout = pingEvery, pingPatience, time.Minute
	c.AcceptBacklog, c.LogOutput = mostStreams, io.Discard
	return c
}

// Each stream starts with a request and its reply. After that it is the connection's.
type (
	request struct {
		Target string `json:"target"`
	}
	reply struct {
		Failure *Failure `json:"failure,omitempty"`
	}
)

// Failure is a connector's word on why it made no connection.
type Failure struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

func (f *Failure) Error() string { return string(f.Reason) + " " + f.Detail }

// Reason sorts failures.
type Reason string

// The reasons.
const (
	NotAllowed  Reason = "not_allowed"
	Unreachable Reason = "unreachable"
	Busy        Reason = "busy"
)

func send(to io.Writer, message any) error {
	text, _ := json.Marshal(message) // plain data always encodes
	_, err := to.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(text))), text...))
	return err
}

// receive reads no further than the message, as a database may greet right after it.
func receive(from io.Reader, message any) error {
	var length uint16
	if err := binary.Read(from, binary.BigEndian, &length); err != nil {
		return err
	}
	text := make([]byte, min(length, longestMessage))
	if _, err := io.ReadFull(from, text); err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// Session is the side of a tunnel that asks for connections.
type Session struct{ mux *yamux.Session }

// Open starts one on a socket, which it then owns.
func Open(socket net.Conn) *Session {
	mux, _ := yamux.Client(socket, config()) // only a bad config fails
	_ = mux.GoAway()                         // the far end may open no stream; a failure ends the session
	return &Session{mux}
}

// Done is closed when the tunnel has ended.
func (s *Session) Done() <-chan struct{} { return s.mux.CloseChan() }

// Close ends the tunnel and all its connections.
func (s *Session) Close() { _ = s.mux.Close() }

// Dial has the far end connect to a host and port. An error is a *Failure, ErrDropped or the context's.
func (s *Session) Dial(ctx context.Context, target string) (net.Conn, error) {
	type opened struct {
		conn net.Conn
		err  error
	}
	result := make(chan opened)
	go func() { // yamux takes no context
		conn, err := s.dial(target)
		select {
		case result <- opened{conn, err}:
		case <-ctx.Done():
			if err == nil {
				conn.Close()
			}
		}
	}()
	select {
	case r := <-result:
		return r.conn, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Session) dial(target string) (net.Conn, error) {
	raw, err := s.mux.OpenStream()
	if err != nil {
		return nil, ErrDropped
	}
	conn := &stream{Stream: raw, target: target}
	var answer reply
	_ = raw.SetDeadline(time.Now().Add(connectTimeout + pingEvery)) // it cannot fail
	if send(conn, request{target}) != nil || receive(conn, &answer) != nil {
		conn.Close()
		return nil, ErrDropped
	}
	if answer.Failure != nil {
		conn.Close()
		return nil, answer.Failure
	}
	return conn, raw.SetDeadline(time.Time{})
}
