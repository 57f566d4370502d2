package oauthfake

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"
)

// Vendor is a provider whose habits the issuer can take on. Neither registers apps.
type Vendor string

const (
	// Entra says who it is in its metadata. It refuses resource, hides PKCE,
	// cannot revoke, needs offline_access, and lets old refresh tokens live.
	Entra Vendor = "entra"
	// Google ignores resource, needs access_type=offline (and prompt=consent
	// after the first time), never rotates, and revokes all of a person's grants with one. Only its real host gives it
	// away, so a client has to be told to send these.
	Google Vendor = "google"
)

// Options say how the issuer behaves.
type Options struct {
	Like Vendor
	// Apps were made by hand at the issuer.
	Apps []App
	// Tenant adds Entra's routes for it, and refuses what its Admin has not consented to.
	Tenant         string
	NoRegistration bool
	// OnlyApproved announces registration, and refuses it.
	OnlyApproved bool
	NoRevocation bool
	// NoIdentity leaves out ID tokens and userinfo.
	NoIdentity bool
	// NoMetadata leaves clients to guess the endpoints.
	NoMetadata bool
	// SecretsOnly refuses public apps.
	SecretsOnly bool
	// RefuseResource answers resource as Entra does, with no other sign of being it.
	RefuseResource bool
	// Documents, if set, fetches client ID metadata documents, as FromLoopback does.
	Documents func(clientID string) ([]byte, error)
	// Lifetime is that of access tokens. The default is an hour.
	Lifetime time.Duration
}

// Issuer is a running stand-in. It stops when the test ends.
type Issuer struct {
	URL     string
	Address string

	t       testing.TB
	routes  *http.ServeMux
	stopped chan struct{}

	mu                sync.Mutex
	options           Options
	down              bool
	needsAdminConsent bool
	consented         []string
	resources         []string
	registered        []App
	codes             map[string]*code
	grants            []*grant
	accessTokens      map[string]*accessToken
	refreshTokens     map[string]*refreshToken
	faults            []fault

	authorizations []url.Values
	tokenRequests  []url.Values
	registrations  []Registration
	refreshes      int
	revocations    int
	secrets        []string
}

// Start runs an issuer on loopback.
func Start(t testing.TB, options Options) *Issuer {
	options.Lifetime = cmp.Or(options.Lifetime, time.Hour)
	options.NoRegistration = options.NoRegistration || options.Like != ""
	options.NoRevocation = options.NoRevocation || options.Like == Entra
	options.RefuseResource = options.RefuseResource || options.Like == Entra
	i := &Issuer{
		t: t, options: options, routes: http.NewServeMux(), stopped: make(chan struct{}),
		codes: map[string]*code{}, accessTokens: map[string]*accessToken{}, refreshTokens: map[string]*refreshToken{},
	}
	i.route("GET "+i.metadataPath(), !options.NoMetadata, i.locked(i.metadata))
	i.route("GET /authorize", true, i.authorize)
	i.route("POST /token", true, i.withFaults(i.token))
	i.route("POST /register", !options.NoRegistration, i.locked(i.register))
	i.route("POST /revoke", !options.NoRevocation, i.revoke)
	i.route("GET /userinfo", !options.NoIdentity, i.userInfo)
	if options.Tenant != "" {
		i.routeTenant()
	}
	server := httptest.NewServer(i.routes)
	t.Cleanup(func() {
		close(i.stopped)
		server.Close()
	})
	i.URL, i.Address = server.URL, server.Listener.Addr().String()
	return i
}

func (i *Issuer) route(pattern string, offered bool, handler http.HandlerFunc) {
	if !offered {
		return
	}
	i.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if read(i, func() bool { return i.down }) {
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
			return
		}
		handler(w, r)
	})
}

func (i *Issuer) locked(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { i.change(func() { handler(w, r) }) }
}

func (i *Issuer) change(apply func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	apply()
}

func read[T any](i *Issuer, get func() T) T {
	i.mu.Lock()
	defer i.mu.Unlock()
	return get()
}

// A refusal is an OAuth error.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description,omitempty"`
}

func (r *refusal) send(w http.ResponseWriter) {
	status := http.StatusBadRequest
	if r.Code == "invalid_client" {
		status = http.StatusUnauthorized
	}
	sendJSON(w, status, r)
}

func sendJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

func repeated(params url.Values) *refusal {
	for name, values := range params {
		if len(values) > 1 {
			return &refusal{"invalid_request", name + " is repeated"}
		}
	}
	return nil
}
