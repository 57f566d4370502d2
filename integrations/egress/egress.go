// Package egress is the one way out to an address that a user supplied.
package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"errand/integrations/egress/hostlist"
	"errand/integrations/kind"
)

// Guard holds the operator's exceptions and the connections made under them.
type Guard struct {
	allowed allowList
	client  *http.Client
	// An address is checked when it is dialled, so each clearance has its own
	// pool: a connection must not serve a request that could not have opened it.
	direct  [clearances]*http.Transport
	proxied *http.Transport

	proxy  func(*http.Request) (*url.URL, error)
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// New makes a guard from the entries of ERRAND_EGRESS_ALLOW.
func New(allow []string) (*Guard, error) {
	g := &Guard{proxy: http.ProxyFromEnvironment, lookup: net.DefaultResolver.LookupNetIP}
	for _, entry := range allow {
		if err := g.allowed.add(strings.TrimSpace(entry)); err != nil {
			return nil, err
		}
	}
	for c := range clearances {
		g.direct[c] = NewTransport(g.dialer(c))
	}
	g.proxied = NewTransport((&net.Dialer{Timeout: connectTimeout}).DialContext)
	g.proxied.Proxy = func(r *http.Request) (*url.URL, error) { return g.proxy(r) }
	g.client = &http.Client{
		Transport:     router{g},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return g, nil
}

// Client returns the shared client. It follows no redirect, keeps no cookies
// and has no deadline of its own.
func (g *Guard) Client() *http.Client { return g.client }

// Dial opens a TCP connection for another protocol than HTTP. No proxy carries it, and no URL prefix allows it.
func (g *Guard) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	port, valid := hostlist.ParsePort(portText)
	if err != nil || !valid || host == "" || !strings.HasPrefix(network, "tcp") {
		return nil, refuseURL()
	}
	c := secure
	if g.allowed.hosts.Names(host, port) {
		c = named
	}
	return g.dialer(c)(ctx, network, address)
}

const connectTimeout = 10 * time.Second

// NewTransport returns a pool of connections with the limits that hold for every integration.
func NewTransport(dial kind.Dial) *http.Transport {
	return &http.Transport{
		DialContext:            dial,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    connectTimeout,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    128,
		MaxResponseHeaderBytes: 1 << 20,
		// Load balancers commonly close at 60 s, and a request that crosses
		// that close has an unknown outcome.
		IdleConnTimeout: 50 * time.Second,
		// Without pings, a dead HTTP/2 connection would swallow every later request.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
}

// dialer checks the very address that the socket is about to use, so DNS
// cannot change between the check and the connection.
func (g *Guard) dialer(c clearance) kind.Dial {
	return func(ctx context.Context, network, destination string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
			address, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return g.allowed.check(c, destination, address)
		}}
		return dialer.DialContext(ctx, network, destination)
	}
}
