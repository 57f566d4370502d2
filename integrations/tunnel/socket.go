// Package tunnel carries TCP connections over a WebSocket that the far end has opened. It knows no store.
package tunnel

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

// What a connector and Errand agree on.
const (
	Path = "/connector/tunnel"
	// TokenHeader carries the one-time token, and Authorization the key that it enrols.
	TokenHeader   = "Errand-Enrolment"
	VersionHeader = "Errand-Connector-Version"
	// RefusedHeader tells Errand's own refusal from that of a proxy before it.
	RefusedHeader = "Errand-Refused"

	subprotocol = "errand-tunnel.1"
)

// AnswerError is an HTTP answer in place of a WebSocket.
type AnswerError struct {
	Status string
	// Final is set if Errand knows neither the key nor the token.
	Final bool
}

func (e *AnswerError) Error() string { return "HTTP " + e.Status }

// Connect opens a WebSocket, which outlives the context. It follows no redirect.
func Connect(ctx context.Context, transport http.RoundTripper, address string, header http.Header) (net.Conn, error) {
	client := &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	ws, response, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: client, HTTPHeader: header, Subprotocols: []string{subprotocol}}) //nolint:bodyclose // Dial does
	switch {
	case err == nil:
		return newSocket(ws)
	case response != nil && response.StatusCode != http.StatusSwitchingProtocols:
		return nil, &AnswerError{response.Status, response.Header.Get(RefusedHeader) != ""}
	}
	return nil, err
}

// Accept answers the request for a WebSocket that a server has read from a connection.
func Accept(conn net.Conn, header http.Header) (net.Conn, error) {
	answer := &bareAnswer{conn: conn, header: http.Header{}}
	request := &http.Request{Method: http.MethodGet, ProtoMajor: 1, ProtoMinor: 1, Header: header}
	ws, err := websocket.Accept(answer, request, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
	if err != nil {
		return nil, err
	}
	return newSocket(ws)
}

// bareAnswer sends its status at once, which Fiber's adaptor does not do before it hands over the connection.
type bareAnswer struct {
	conn   net.Conn
	header http.Header
	err    error
}

func (a *bareAnswer) Header() http.Header { return a.header }

func (a *bareAnswer) Write([]byte) (int, error) { return 0, http.ErrBodyNotAllowed }

func (a *bareAnswer) WriteHeader(status int) {
	out := bufio.NewWriter(a.conn)
	a.err = errors.Join((&http.Response{StatusCode: status, ProtoMajor: 1, ProtoMinor: 1, Header: a.header}).Write(out), out.Flush())
}

func (a *bareAnswer) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return a.conn, bufio.NewReadWriter(bufio.NewReader(a.conn), bufio.NewWriterSize(a.conn, bufferSize)), a.err
}

type socket struct {
	net.Conn
	ws *websocket.Conn
}

func newSocket(ws *websocket.Conn) (net.Conn, error) {
	if ws.Subprotocol() != subprotocol {
		return nil, errors.Join(errors.New("the other side does not speak "+subprotocol), ws.CloseNow())
	}
	return socket{websocket.NetConn(context.Background(), ws, websocket.MessageBinary), ws}, nil
}

// Close waits for no goodbye, as the other side may be gone.
func (s socket) Close() error { return s.ws.CloseNow() }
