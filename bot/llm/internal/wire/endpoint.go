package wire

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Endpoint is where a dialect is spoken.
type Endpoint struct {
	// URL is nil if the configured address is not usable.
	URL    *url.URL
	Header http.Header
}

// NewEndpoint joins a base address and a path, and sends the key as a bearer token.
func NewEndpoint(base, path, key string) Endpoint {
	endpoint := Endpoint{Header: http.Header{
		"Content-Type": {"application/json"},
		"Accept":       {"text/event-stream, application/json"},
		"User-Agent":   {"Errand"},
	}}
	if key = strings.TrimSpace(key); key != "" {
		endpoint.Header.Set("Authorization", "Bearer "+key)
	}
	if u, err := url.Parse(strings.TrimSpace(base)); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/"+path) + "/" + path
		endpoint.URL = u
	}
	return endpoint
}

var azureDomains = []string{".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"}

// OnAzure reports whether the endpoint is in one of Azure's clouds.
func (e Endpoint) OnAzure() bool {
	return e.URL != nil && slices.ContainsFunc(azureDomains, func(domain string) bool {
		return strings.HasSuffix(strings.ToLower(e.URL.Hostname()), domain)
	})
}

// MoveKey sends the key in the named header. On Azure, a bearer token is a directory token.
func (e Endpoint) MoveKey(header string) {
	if key, ok := strings.CutPrefix(e.Header.Get("Authorization"), "Bearer "); ok {
		e.Header.Del("Authorization")
		e.Header.Set(header, key)
	}
}
