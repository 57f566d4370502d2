// Package hostlist reads the hosts and networks that an operator allows. Errand and the connector share it.
package hostlist

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// List holds host names, addresses and networks, each with one port or all.
type List struct {
	names    []name
	networks []network
}

const anyPort = 0

type name struct {
	host string
	port uint16
}

type network struct {
	netip.Prefix
	port uint16
}

// Add reports whether it could read the entry.
func (l *List) Add(entry string) bool {
	host, port, ok := cutPort(entry)
	if !ok {
		return false
	}
	if address, err := netip.ParseAddr(host); err == nil {
		address = address.Unmap()
		l.networks = append(l.networks, network{netip.PrefixFrom(address, address.BitLen()), port})
		return true
	}
	if block, err := netip.ParsePrefix(host); err == nil {
		l.networks = append(l.networks, network{block, port})
		return true
	}
	l.names = append(l.names, name{Canonical(host), port})
	return IsName(Canonical(host))
}

// Names reports whether an entry has a host by its name.
func (l *List) Names(host string, port uint16) bool {
	host = Canonical(host)
	return slices.ContainsFunc(l.names, func(n name) bool { return n.host == host && portFits(n.port, port) })
}

// Covers reports whether an address or a network has a resolved address.
func (l *List) Covers(resolved netip.AddrPort) bool {
	address := resolved.Addr().Unmap().WithZone("")
	return slices.ContainsFunc(l.networks, func(n network) bool { return n.Contains(address) && portFits(n.port, resolved.Port()) })
}

// HasNetworks reports whether Covers can ever hold.
func (l *List) HasNetworks() bool { return len(l.networks) > 0 }

func portFits(allowed, port uint16) bool { return allowed == anyPort || allowed == port }

// Clouds hand out the machine's own credentials at these addresses.
var metadata = []netip.Prefix{
	netip.MustParsePrefix("169.254.0.0/16"),     // link-local: most clouds
	netip.MustParsePrefix("100.100.100.200/32"), // Alibaba
	netip.MustParsePrefix("168.63.129.16/32"),   // Azure's host agent, in public address space
	netip.MustParsePrefix("fd00:ec2::/32"),      // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),   // Google
}

// IsMetadata reports whether an address is one that a host name must not open.
func IsMetadata(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return slices.ContainsFunc(metadata, func(p netip.Prefix) bool { return p.Contains(address) })
}

// The last label needs a letter, so that a mistyped address is no host name.
var hostName = regexp.MustCompile(`^([\pL\d_-]+\.)*[\d_-]*\pL[\pL\d_-]*$`)

// IsName reports whether a canonical host has the form of a name.
func IsName(host string) bool { return hostName.MatchString(host) }

// Canonical spells a host name in one way.
func Canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }

// cutPort splits off the port, if there is one. The colons of an IPv6 address
// come before any "]" or "/".
func cutPort(entry string) (host string, port uint16, ok bool) {
	host, port, ok = entry, anyPort, true
	colon, end := strings.LastIndex(entry, ":"), strings.LastIndexAny(entry, "]/")
	if colon > end && (end >= 0 || strings.Count(entry, ":") == 1) {
		host = entry[:colon]
		port, ok = ParsePort(entry[colon+1:])
	}
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		host = strings.Replace(inner, "]", "", 1)
	}
	return host, port, ok
}

// ParsePort takes 1 to 65535.
func ParsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port != 0
}
