package mcp

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"

	"errand/integrations/kind"
	"errand/locales"
)

const handshakeTimeout = 30 * time.Second

// The transports log what they also return, with no regard for secrets.
var silent = slog.New(slog.DiscardHandler)

func (k *Kind) openRemote(ctx context.Context, conn kind.Conn) (*session, error) {
	ctx, stop := context.WithTimeout(ctx, handshakeTimeout)
	defer stop()
	c, err := newCourier(conn, k.client)
	if err != nil {
		return nil, err
	}
	if conn.Transport == kind.SSE {
		return k.openSSE(ctx, conn, c)
	}
	s, err := k.openStreamable(ctx, conn, c)
	if err != nil && strings.Contains(err.Error(), "unexpected content type: text/html") { // the transport has no type for this
		return nil, locales.E("mcp.web_page")
	}
	if conn.Transport == kind.StreamableHTTP || !wrongDoor(err) {
		return s, err
	}
	s, sseErr := k.openSSE(ctx, conn, c)
	if wrongDoor(sseErr) || errors.Is(sseErr, errNoEndpoint) {
		first, _ := errors.AsType[*statusError](err)
		return nil, locales.E("mcp.not_mcp", "Answer", first)
	}
	return s, sseErr
}

type streamableLink struct{ *transport.StreamableHTTP }

func (l *streamableLink) send(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	tracked, d := track(ctx)
	response, err := l.SendRequest(tracked, request)
	if err != nil {
		return nil, d.explain(ctx, err)
	}
	return response, nil
}

func (l *streamableLink) setVersion(version string) { l.SetProtocolVersion(version) }

func (k *Kind) openStreamable(ctx context.Context, conn kind.Conn, c *courier) (*session, error) {
	options := []transport.StreamableHTTPCOption{
		transport.WithHTTPBasicClient(c.client()), transport.WithHTTPLogger(silent), transport.WithHTTPMaxMessageBytes(maxMessageBytes),
		// The stream for notifications opens only if the transport is started.
		transport.WithContinuousListening(),                                  //nolint:staticcheck // servers before 2026-07-28 have no other way
		transport.WithContinuousListeningBackoff(time.Second, 5*time.Minute), //nolint:staticcheck // as above
	}
	t, err := transport.NewStreamableHTTP(c.address.String(), options...)
	if err != nil {
		return nil, locales.E("mcp.bad_url")
	}
	s := k.newSession(&streamableLink{t})
	s.courier = c
	watches := k.takeWatch(s, conn)
	if watches {
		// The transport must be told before the handshake, which only then
		// shows whether the server has anything to announce.
		listening, stopListening := context.WithCancel(s.alive)
		_ = t.Start(listening) // fails only once closed
		defer func() {
			if !s.announcesChanges() {
				stopListening()
			}
		}()
	}
	if err := s.handshake(ctx); err != nil {
		s.close()
		return nil, err
	}
	s.reportChanges(conn, watches)
	return s, nil
}
