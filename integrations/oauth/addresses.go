package oauth

import (
	"cmp"
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// webURL returns nil for all but an absolute HTTP or HTTPS URL without a login.
func webURL(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || u.User != nil {
		return nil
	}
	return u
}

func hostOf(address string) string {
	if u := webURL(address); u != nil {
		return strings.ToLower(u.Host)
	}
	return ""
}

func originOf(u *url.URL) string { return u.Scheme + "://" + u.Host }

func pathOf(u *url.URL) string { return strings.TrimRight(u.EscapedPath(), "/") }

func sameOrigin(a, b *url.URL) bool {
	return a != nil && b != nil && a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) &&
		cmp.Or(a.Port(), defaultPorts[a.Scheme]) == cmp.Or(b.Port(), defaultPorts[b.Scheme])
}

// covers reports whether resource is the server, or a folder that holds it.
func covers(resource string, server *url.URL) bool {
	u := webURL(resource)
	return sameOrigin(u, server) && strings.HasPrefix(pathOf(server)+"/", pathOf(u)+"/")
}
