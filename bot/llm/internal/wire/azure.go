package wire

import (
	"slices"
	"strings"
)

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
