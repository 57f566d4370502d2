package tunnel

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"errand/integrations/egress/hostlist"
	"errand/locales"
)

// AllowList is what a connector may reach. Nothing that Errand sends changes it.
type AllowList struct{ hosts hostlist.List }

// ParseAllowList reads comma-separated hosts, addresses and networks, each with an optional port.
func ParseAllowList(entries string) (*AllowList, error) {
	list, count := &AllowList{}, 0
	for entry := range strings.SplitSeq(entries, ",") {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		if count++; !list.hosts.Add(entry) {
			return nil, locales.E("tunnel.bad_entry", "Entry", entry)
		}
	}
	if count == 0 {
		return nil, locales.E("tunnel.no_entries")
	}
	return list, nil
}

func (l *AllowList) allows(host string, resolved netip.AddrPort) bool {
	return l.hosts.Covers(resolved) || l.hosts.Names(host, resolved.Port()) && !hostlist.IsMetadata(resolved.Addr())
}

// Dial checks the very address that the socket is about to use.
func (l *AllowList) Dial(ctx context.Context, target string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(target)
	port, valid := hostlist.ParsePort(portText)
	if err != nil || !valid || host == "" || !l.hosts.HasNetworks() && !l.hosts.Names(host, port) {
		return nil, &Failure{Reason: NotAllowed}
	}
	tried := make(chan struct{}, 1)
	dialer := net.Dialer{Timeout: connectTimeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		if address, err := netip.ParseAddrPort(resolved); err != nil || !l.allows(host, address) {
			return &Failure{Reason: NotAllowed}
		}
		select {
		case tried <- struct{}{}:
		default:
		}
		return nil
	}}
	conn, err := dialer.DialContext(ctx, "tcp", target)
	// Of a name's addresses, the first may be refused and another be down. Only the first error is kept.
	if err != nil && len(tried) > 0 && failureOf(err).Reason == NotAllowed {
		return nil, &Failure{Unreachable, "no allowed address answers"}
	}
	return conn, err
}
