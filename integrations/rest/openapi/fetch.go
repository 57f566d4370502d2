package openapi

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"errand/locales"
)

// Fetch returns what is at an http or https address, and the address that it came from in the end.
// It need read no more than one byte beyond limit.
type Fetch func(ctx context.Context, address string, limit int) (text []byte, from string, err error)

const maxRedirects = 5

// Via fetches with a client that applies the egress rules and follows no redirect. It sends
// no credentials, so it can ask for a redirect's target anew.
func Via(client *http.Client) Fetch {
	return func(ctx context.Context, address string, limit int) ([]byte, string, error) {
		for range maxRedirects + 1 {
			text, next, err := get(ctx, client, address, limit)
			if next == nil {
				return text, address, err
			}
			address = next.String()
		}
		return nil, "", locales.E("openapi.redirects")
	}
}

func get(ctx context.Context, client *http.Client, address string, limit int) (text []byte, next *url.URL, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, locales.E("catalog.bad_url")
	}
	request.Header.Set("Accept", "application/json, application/yaml, */*;q=0.8")
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, unreachable(request.URL, err)
	}
	defer response.Body.Close()
	switch status, target := response.StatusCode, response.Header.Get("Location"); {
	case status/100 == 3 && target != "":
		if next = webAddress(request.URL, target); next == nil {
			return nil, nil, locales.E("openapi.redirects")
		}
		return nil, next, nil
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return nil, nil, locales.E("openapi.protected", "Address", shown(request.URL), "Status", status)
	case status/100 != 2:
		return nil, nil, locales.E("openapi.status", "Address", shown(request.URL), "Status", status)
	case response.ContentLength > int64(limit):
		return nil, nil, ErrTooLarge
	}
	if text, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1)); err != nil {
		return nil, nil, unreachable(request.URL, err)
	}
	return text, nil, nil
}

func unreachable(address *url.URL, err error) error {
	if refusal, ok := errors.AsType[*locales.Error](err); ok {
		return refusal
	}
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return locales.E("openapi.unreachable", "Address", shown(address), "Cause", err)
}

// shown leaves out the query, which may hold a key.
func shown(address *url.URL) string {
	return clip(address.Scheme+"://"+address.Host+address.EscapedPath(), 200)
}

// ErrTooLarge refuses more than MaxBytes.
var ErrTooLarge = locales.E("openapi.too_large", "Limit", MaxBytes>>20)
