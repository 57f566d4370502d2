// Package ssofake is a strict stand-in for a sign-in provider, with the habits that its vendor documents.
package ssofake

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-jose/go-jose/v4"

	"errand/admin/sso"
)

// The one app, and the one organization, that each provider knows.
const (
	ClientID = "errand-app"
	Secret   = "app+secret/41c7"
	Tenant   = "3f2504e0-4f89-41d3-9a0c-0305e82c3301"
	Domain   = "example.com"
	Team     = "T0ERRAND"
)

var key, strangersKey = sync.OnceValue(newKey), sync.OnceValue(newKey)

func newKey() *rsa.PrivateKey {
	made, _ := rsa.GenerateKey(rand.Reader, 2048) // never fails
	return made
}

// Provider runs on loopback until its test ends.
type Provider struct {
	URL, Address, Issuer string

	t        testing.TB
	vendor   sso.Vendor
	callback string
	// codes and tokens lead to a grant.
	codes, tokens sync.Map
}

// Start runs a provider whose app belongs to Errand at a public address.
func Start(t testing.TB, vendor sso.Vendor, publicURL string) *Provider {
	routes := http.NewServeMux()
	server := httptest.NewUnstartedServer(routes)
	p := &Provider{Address: server.Listener.Addr().String(), t: t, vendor: vendor, callback: publicURL + sso.CallbackPath}
	p.URL = "http://" + p.Address
	if p.Issuer = p.URL; vendor == sso.Entra {
		p.Issuer += "/" + Tenant + "/v2.0"
	}
	routes.HandleFunc("GET "+strings.TrimPrefix(p.Issuer, p.URL)+"/.well-known/openid-configuration", p.metadata)
	routes.HandleFunc("GET /keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: key().Public(), KeyID: "1", Use: "sig"}}})
	})
	routes.HandleFunc("POST /token", p.token)
	routes.HandleFunc("GET /userinfo", p.userInfo)
	routes.HandleFunc("GET /v1.0/me/transitiveMemberOf", p.graph)
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// Settings returns what an admin would enter, with every field filled.
func (p *Provider) Settings() sso.Settings {
	return sso.Settings{
		Vendor: p.vendor, Tenant: Tenant, Domain: Domain, Team: Team, Issuer: p.URL, Cloud: p.URL,
		ClientID: ClientID, GroupsClaim: "groups", CreatePeople: true,
	}
}

func (p *Provider) metadata(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, Claims{
		"issuer": p.Issuer, "authorization_endpoint": p.URL + "/authorize", "token_endpoint": p.URL + "/token",
		"jwks_uri": p.URL + "/keys", "userinfo_endpoint": p.URL + "/userinfo",
		"id_token_signing_alg_values_supported": []string{"RS256", "HS256", "none"},
	})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client notices
}
