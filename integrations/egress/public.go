package egress

import (
	"errors"
	"net/http"
	"sync"

	"errand/locales"
)

// PublicClient is for an address that no admin has seen, to which the operator's exceptions do not apply.
var PublicClient = sync.OnceValue(func() *http.Client {
	strict, _ := New(nil) // there is no entry to refuse
	client := *strict.Client()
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
