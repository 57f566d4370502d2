package connector

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"time"

	"errand/integrations/tunnel"
	"errand/models"
)

// RelayPath is where one process asks another for the use of a tunnel, whose id follows.
const RelayPath = "/connector/relay/"

const (
	directPatience, relayPatience = 2 * time.Second, 8 * time.Second
	// mostTries at the public address all miss one process among ten about once in a thousand times.
	mostTries = 64
)

// Relay returns nil unless this process holds the tunnel. The caller proves itself inside the socket.
func (h *Hub) Relay(id models.ID) Taker {
	l := h.line(id)
	if l == nil || l.seed == nil {
		return nil
	}
	return func(socket net.Conn) {
		ctx, cancel := context.WithCancel(h.life)
		defer cancel()
		go func() {
			select {
			case <-l.Done():
				cancel()
			case <-ctx.Done():
			}
		}()
		if secured, err := tunnel.Secure(ctx, socket, l.seed, tls.Server); err == nil {
			_ = tunnel.Serve(ctx, secured, l.Dial) // the other process reports its calls' errors
		}
	}
}

// lineTo returns this process's way to a tunnel, and opens a relay if it has none.
func (h *Hub) lineTo(ctx context.Context, row *models.Tunnel) (*line, error) {
	if l := h.line(row.ID); l != nil {
		return l, nil
	}
	select {
	case opened := <-h.relaying.DoChan(string(row.ID), func() (any, error) { return h.openRelay(row) }):
		return opened.Val.(*line), opened.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// openRelay tries the holder's own address, and then the public one until the load balancer picks the holder.
func (h *Hub) openRelay(row *models.Tunnel) (*line, error) {
	if l := h.line(row.ID); l != nil {
		return l, nil
	}
	seed, err := h.store.Unseal(row.Row, row.Sealed)
	if err != nil {
		return nil, err
	}
	public, err := url.Parse(h.publicURL())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(h.life, relayPatience)
	defer cancel()
	// No certificate names a process's own address. Nothing secret travels outside the inner TLS, which checks both sides.
	direct := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true, ServerName: public.Hostname()}, DisableKeepAlives: true}
	balanced := direct.Clone()
	balanced.Proxy = http.ProxyFromEnvironment
	try := func(patience time.Duration, transport http.RoundTripper, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		socket, err := tunnel.Connect(ctx, transport, address+RelayPath+string(row.ID), nil)
		if err != nil {
			return nil, err
		}
		return tunnel.Secure(ctx, socket, seed, tls.Client)
	}
	socket, err := try(directPatience, direct, row.Holder)
	for tries := 0; err != nil && tries < mostTries; tries++ {
		socket, err = try(relayPatience, balanced, public.Scheme+"://"+public.Host)
		if _, answered := errors.AsType[*tunnel.AnswerError](err); !answered {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	l := &line{Session: tunnel.Open(socket), row: row.Row, listed: true}
	if !h.keep(l, nil) {
		return nil, tunnel.ErrDropped
	}
	return l, nil
}
