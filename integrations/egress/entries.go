package egress

import (
	"cmp"
	"net"
	"net/url"
	"strconv"
	"strings"

	"errand/integrations/egress/hostlist"
	"errand/locales"
)

// allowList is ERRAND_EGRESS_ALLOW, sorted by the form of its entries.
type allowList struct {
	prefixes []prefix
	hosts    hostlist.List
}

type destination struct {
	host string
	port uint16
}

func (d destination) String() string { return net.JoinHostPort(d.host, strconv.Itoa(int(d.port))) }

type prefix struct {
	destination
	scheme, path string
}

func (l *allowList) add(entry string) error {
	add := l.hosts.Add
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

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func destinationOf(u *url.URL) (destination, bool) {
	usual, known := defaultPorts[u.Scheme]
	port, valid := hostlist.ParsePort(cmp.Or(u.Port(), usual))
	return destination{hostlist.Canonical(u.Hostname()), port}, known && valid && u.Hostname() != "" && u.Opaque == ""
}
