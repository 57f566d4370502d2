package egress

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"errand/locales"
)

// allowList is ERRAND_EGRESS_ALLOW, sorted by the form of its entries.
type allowList struct {
	prefixes []prefix
	hosts    []destination
	networks []network
}

const anyPort = 0

type destination struct {
	host string
	port uint16
}

func (d destination) String() string { return net.JoinHostPort(d.host, strconv.Itoa(int(d.port))) }

type prefix struct {
	destination
	scheme, path string
}

type network struct {
	netip.Prefix
	port uint16
}

func (l *allowList) add(entry string) error {
	add := l.addHostOrNetwork
	if strings.Contains(entry, "://") {
		add = l.addPrefix
	}
	if entry != "" && !add(entry) {
		return locales.E("egress.bad_entry", "Entry", entry)
	}
	return nil
}

func (l *allowList) addPrefix(entry string) bool {
	u, err := url.Parse(entry)
	if err != nil || u.User != nil || strings.ContainsAny(entry, "?#*") {
		return false
	}
	to, ok := destinationOf(u)
	if ok {
		l.prefixes = append(l.prefixes, prefix{to, u.Scheme, strings.TrimRight(u.Path, "/")})
	}
	return ok
}

// The last label needs a letter, so that a mistyped address is no host name.
var hostName = regexp.MustCompile(`^([\pL\d_-]+\.)*[\d_-]*\pL[\pL\d_-]*$`)

func (l *allowList) addHostOrNetwork(entry string) bool {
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
	l.hosts = append(l.hosts, destination{canonical(host), port})
	return hostName.MatchString(canonical(host))
}

// cutPort splits off the port, if there is one. The colons of an IPv6 address
// come before any "]" or "/".
func cutPort(entry string) (host string, port uint16, ok bool) {
	host, port, ok = entry, anyPort, true
	colon, end := strings.LastIndex(entry, ":"), strings.LastIndexAny(entry, "]/")
	if colon > end && (end >= 0 || strings.Count(entry, ":") == 1) {
		host = entry[:colon]
		port, ok = parsePort(entry[colon+1:])
	}
	if inner, bracketed := strings.CutPrefix(host, "["); bracketed {
		host = strings.Replace(inner, "]", "", 1)
	}
	return host, port, ok
}

func parsePort(text string) (uint16, bool) {
	port, err := strconv.ParseUint(text, 10, 16)
	return uint16(port), err == nil && port != 0
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func destinationOf(u *url.URL) (destination, bool) {
	usual, known := defaultPorts[u.Scheme]
	port, valid := parsePort(cmp.Or(u.Port(), usual))
	return destination{canonical(u.Hostname()), port}, known && valid && u.Hostname() != "" && u.Opaque == ""
}

func canonical(host string) string { return strings.TrimSuffix(strings.ToLower(host), ".") }
