package egress

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func guardFor(t *testing.T, allow ...string) *Guard {
	guard, err := New(allow)
	require.NoError(t, err)
	guard.proxy = http.ProxyURL(nil)
	t.Cleanup(guard.Client().CloseIdleConnections)
	return guard
}

func get(guard *Guard, address string) (int, error) {
	response, err := guard.Client().Get(address)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func TestTheAddressIsCheckedAsItIsDialled(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	byName := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)

	for _, guard := range []*Guard{guardFor(t), guardFor(t, "127.0.0.1:1")} {
		for _, address := range []string{server.URL, byName, strings.Replace(byName, "http", "https", 1), "ftp://localhost"} {
			_, err := get(guard, address)
			assert.ErrorIs(t, err, ErrRefused, address)
		}
	}
	assert.Zero(t, requests.Load())

	_, err := get(guardFor(t, "127.0.0.1/32"), byName)
	assert.NoError(t, err)
}

func TestAnOpenConnectionAllowsNothingMore(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	guard := guardFor(t, server.URL+"/mcp")
	for _, transport := range guard.direct {
		transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	}

	_, err := get(guard, server.URL+"/mcp")
	require.NoError(t, err)
	_, err = get(guard, server.URL+"/admin")
	assert.ErrorIs(t, err, ErrRefused)
}

func TestNoRedirectAndNoCookie(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/", r.URL.Path)
		assert.Empty(t, r.Cookies())
		http.SetCookie(w, &http.Cookie{Name: "person", Value: "ana"})
		http.Redirect(w, r, "/next", http.StatusTemporaryRedirect)
	}))
	defer server.Close()
	guard := guardFor(t, server.URL)
	for range 2 {
		status, err := get(guard, server.URL)
		require.NoError(t, err)
		assert.Equal(t, http.StatusTemporaryRedirect, status)
	}
}

func TestTheRulesHoldBehindAProxy(t *testing.T) {
	var asked atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		w.WriteHeader(http.StatusBadGateway) // it forwards nothing
	}))
	defer proxy.Close()
	guard := guardFor(t, "named.test", "10.2.0.0/16")
	guard.proxy = func(*http.Request) (*url.URL, error) { return url.Parse(proxy.URL) }
	guard.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		public, private := netip.MustParseAddr("93.184.216.34"), netip.MustParseAddr("10.9.0.1")
		known := map[string][]netip.Addr{
			"public.test": {public}, "private.test": {private}, "mixed.test": {public, private}, "office.test": {netip.MustParseAddr("10.2.0.1")},
		}
		if known[host] == nil {
			return nil, errors.New("no such host")
		}
		return known[host], nil
	}

	for address, allowed := range map[string]bool{
		"https://public.test": true, "https://office.test": true, "http://named.test": true, "http://10.2.0.1": true,
		"https://private.test": false, "https://mixed.test": false, "https://unknown.test": false, "https://10.9.0.1": false,
		"http://public.test": false, "http://office.test": false, proxy.URL: false,
	} {
		asked.Store(0)
		_, err := get(guard, address)
		assert.Equal(t, !allowed, errors.Is(err, ErrRefused), "%s: %v", address, err)
		assert.Equal(t, allowed, asked.Load() == 1, address)
	}
}
