package egress

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"code.dny.dev/ssrf"

	"errand/integrations/egress/hostlist"
)

// A clearance is what a URL has earned before its host is resolved.
type clearance int

const (
	secure clearance = iota // HTTPS: public addresses and allowed networks
	plain                   // HTTP: allowed networks only
	named                   // allowed by host or prefix: any address but a metadata service's
	clearances
)

var publicOnly = ssrf.New()

func (l *allowList) clearanceOf(u *url.URL, to destination) clearance {
	switch {
	case l.hosts.Names(to.host, to.port), slices.ContainsFunc(l.prefixes, func(p prefix) bool { return p.covers(u, to) }):
		return named
	case u.Scheme == "http":
		return plain
	default:
		return secure
	}
}

// check rules on the address that a destination resolved to.
func (l *allowList) check(c clearance, destination string, resolved netip.AddrPort) error {
	address := resolved.Addr().Unmap().WithZone("")
	switch {
	case l.hosts.Covers(resolved):
		return nil
	case hostlist.IsMetadata(address):
		return refusePrivate(destination, address, netip.AddrPortFrom(address, resolved.Port()).String())
	case c == named:
		return nil
	case publicOnly.SafeAddr(address) != nil:
		return refusePrivate(destination, address, destination)
	case c == plain:
		return refusePlain(destination)
	default:
		return nil
	}
}

func (p prefix) covers(u *url.URL, to destination) bool {
	if p.scheme != u.Scheme || p.destination != to {
		return false
	}
	if p.path == "" {
		return true
	}
	// Servers differ in which of these climb out of a folder, so none may appear.
	if strings.Contains(u.Path, "/..") || strings.ContainsAny(u.Path, `\%`) {
		return false
	}
	rest, ok := strings.CutPrefix(u.Path, p.path)
	return ok && (rest == "" || rest[0] == '/')
}
