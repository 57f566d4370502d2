package egress

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"

	"errand/locales"
)

var strict = sync.OnceValue(func() *Guard {
	guard, _ := New(nil) // there is no entry to refuse
	return guard
})

// PublicDial is to Guard.Dial what PublicClient is to Guard.Client.
func PublicDial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := strict().Dial(ctx, network, address)
	if errors.Is(err, ErrRefused) {
		err = refuse(locales.E("egress.admins_only", "Destination", address))
	}
	return conn, err
}

// PublicClient is for an address that no admin has seen, to which the operator's exceptions do not apply.
var PublicClient = sync.OnceValue(func() *http.Client {
	client := *strict().Client()
	client.Transport = rephrased{client.Transport}
	return &client
})

type rephrased struct{ http.RoundTripper }

func (p rephrased) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := p.RoundTripper.RoundTrip(request)
	if errors.Is(err, ErrRefused) {
		err = refuse(locales.E("egress.admins_only", "Destination", request.URL.Host))
	}
	return response, err
}
