package egress

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"code.dny.dev/ssrf"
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

// Clouds hand out the machine's own credentials at these addresses.
var metadata = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"),     // link-local: most clouds
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
	netip.MustParsePrefix("168.63.129.16/32"),   // Azure's host agent, in public address space
	netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),   // Google
}

func (l *allowList) clearanceOf(u *url.URL, to destination) clearance {
	switch {
	case l.names(to), slices.ContainsFunc(l.prefixes, func(p prefix) bool { return p.covers(u, to) }):
		return named
	case u.Scheme == "http":
		return plain
	default:
		return secure
	}
}

func (l *allowList) names(to destination) bool {
	return slices.ContainsFunc(l.hosts, func(h destination) bool { return h.host == to.host && portFits(h.port, to.port) })
}

// check rules on the address that a destination resolved to.
func (l *allowList) check(c clearance, destination string, resolved netip.AddrPort) error {
	address := resolved.Addr().Unmap().WithZone("")
	inNetwork := func(n network) bool { return n.Contains(address) && portFits(n.port, resolved.Port()) }
	switch {
	case slices.ContainsFunc(l.networks, inNetwork):
		return nil
	case slices.ContainsFunc(metadata, func(p netip.Prefix) bool { return p.Contains(address) }):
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

func portFits(allowed, port uint16) bool { return allowed == anyPort || allowed == port }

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
