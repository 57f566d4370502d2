package egress

import (
	"fmt"
	"net/netip"

	"errand/integrations/kind"
	"errand/locales"
)

// ErrRefused marks a request that the guard stopped. It is also kind.ErrNotSent.
var ErrRefused = fmt.Errorf("%w: stopped by the egress rules", kind.ErrNotSent)

func refuse(reason error) error { return fmt.Errorf("%w: %w", ErrRefused, reason) }

func refuseURL() error { return refuse(locales.E("egress.bad_url")) }

// refuseProxy leaves out the cause, which would quote the proxy's password.
func refuseProxy() error { return refuse(locales.E("egress.bad_proxy")) }

func refusePlain(destination string) error {
	return refuse(locales.E("egress.plain", "Destination", destination))
}

func refuseUnresolved(destination string) error {
	return refuse(locales.E("egress.unresolved", "Destination", destination))
}

func refusePrivate(destination string, address netip.Addr, entry string) error {
	return refuse(locales.E("egress.private", "Destination", destination, "Address", address, "Entry", entry))
}
