package calendar

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// client is a registered app. None has a secret: PKCE protects its codes.
type client struct {
	Name         string   `json:"client_name,omitempty"`
	RedirectURIs []string `json:"redirect_uris"`
}

func (p provider) register(w http.ResponseWriter, r *http.Request) {
	var app client
	if json.NewDecoder(r.Body).Decode(&app) != nil {
		refuse(w, invalidClientMetadata)
		return
	}
	if len(app.RedirectURIs) == 0 || slices.ContainsFunc(app.RedirectURIs, badRedirect) {
		refuse(w, invalidRedirectURI)
		return
	}
	id := rand.Text()
	if err := p.store.use(func(s *state) error { s.Clients[id] = app; return nil }); err != nil {
		refuse(w, err)
		return
	}
	writeJSON(w, http.StatusCreated, struct {
		client
		ID         string   `json:"client_id"`
		AuthMethod string   `json:"token_endpoint_auth_method"`
		GrantTypes []string `json:"grant_types"`
	}{app, id, authMethods[0], grantTypes})
}

func badRedirect(address string) bool {
	parsed, err := url.Parse(address)
	return err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || strings.Contains(address, "#")
}

// asClient is store.use for a request that names a registered client.
func (p provider) asClient(r *http.Request, do func(s *state, clientID string) error) error {
	id := r.PostFormValue("client_id")
	return p.store.use(func(s *state) error {
		if _, known := s.Clients[id]; !known {
			return invalidClient
		}
		return do(s, id)
	})
}
