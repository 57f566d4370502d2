package mcp

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/mark3labs/mcp-go/client/transport"

	"errand/integrations/kind"
	"errand/locales"
)

var errNoEndpoint = errors.New("no endpoint")

// An sseLink is the transport of 2024: requests are posted, and every answer
// arrives on one standing stream, whose end is the session's end.
type sseLink struct {
	*transport.SSE
	// lost ends with the stream, and holds the reason.
	lost context.Context
}

func (l *sseLink) send(ctx context.Context, request transport.JSONRPCRequest) (*transport.JSONRPCResponse, error) {
	tracked, d := track(ctx)
	response, err := l.SendRequest(tracked, request)
	if err == nil {
		return response, nil
	}
	if cause := context.Cause(l.lost); errors.Is(cause, transport.ErrMessageTooLarge) && d.attempted.Load() {
		err = cause
	}
	return nil, d.explain(ctx, err)
}

func (l *sseLink) setVersion(version string) { l.SetProtocolVersion(version) }

func (k *Kind) openSSE(ctx context.Context, conn kind.Conn, c *courier) (*session, error) {
	t, err := transport.NewSSE(c.address.String(),
		transport.WithHTTPClient(c.client()), transport.WithSSELogger(silent),
		transport.WithMaxMessageBytes(maxMessageBytes), transport.WithResponseTimeout(math.MaxInt64))
	if err != nil {
		return nil, locales.E("mcp.bad_url")
	}
	lost, lose := context.WithCancelCause(context.Background())
	t.SetConnectionLostHandler(func(cause error) {
		lose(cause)
		_ = t.Close() // fails the calls that wait, and cannot fail itself
	})
	s := k.newSession(&sseLink{SSE: t, lost: lost})
	s.courier = c
	defer context.AfterFunc(ctx, s.end)() // the stream outlives the handshake, unless that is cut short
	stream, d := track(s.alive)
	if err = t.Start(stream); err == nil {
		err = s.handshake(ctx)
	} else if err = d.failure; err == nil {
		err = fmt.Errorf("%w: %w", errNoEndpoint, locales.E("mcp.no_endpoint"))
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.reportChanges(conn, true)
	return s, nil
}
