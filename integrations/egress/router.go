package egress

import (
	"context"
	"net/http"
	"net/netip"
)

// router hands each request to the transport that its URL is cleared for.
type router struct{ *Guard }

func (r router) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := r.route(request)
	if err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	return transport.RoundTrip(request)
}

// CloseIdleConnections is called by the http.Client method of that name.
func (r router) CloseIdleConnections() {
	r.proxied.CloseIdleConnections()
	for _, transport := range r.direct {
		transport.CloseIdleConnections()
	}
}

func (r router) route(request *http.Request) (*http.Transport, error) {
	to, ok := destinationOf(request.URL)
	if !ok {
		return nil, refuseURL()
	}
	c := r.allowed.clearanceOf(request.URL, to)
	if c == plain && !r.allowed.hosts.HasNetworks() {
		return nil, refusePlain(to.String())
	}
	proxy, err := r.proxy(request)
	if err != nil {
		return nil, refuseProxy()
	}
	if proxy == nil {
		return r.direct[c], nil
	}
	return r.proxied, r.checkBeforeProxy(request.Context(), c, to)
}

// checkBeforeProxy stands in for the dialer's check, which would only see the
// proxy. The proxy resolves the name again and may get another answer. TLS
// then fails on the certificate, but plain HTTP would not notice, so it must
// be allowed by name.
func (r router) checkBeforeProxy(ctx context.Context, c clearance, to destination) error {
	if literal, err := netip.ParseAddr(to.host); err == nil {
		return r.allowed.check(c, to.String(), netip.AddrPortFrom(literal, to.port))
	}
	switch c {
	case named:
		return nil
	case plain:
		return refusePlain(to.String())
	}
	addresses, err := r.lookup(ctx, "ip", to.host)
	if err != nil || len(addresses) == 0 {
		return refuseUnresolved(to.String())
	}
	for _, address := range addresses {
		if err := r.allowed.check(c, to.String(), netip.AddrPortFrom(address, to.port)); err != nil {
			return err
		}
	}
	return nil
}
