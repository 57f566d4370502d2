package teamsfake

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	issuer         = "https://api.botframework.com"
	connectorScope = issuer + "/.default"
	graphScope     = "{url}/graph/.default"
)

// Key signs activities for the channels that it is endorsed for.
type Key struct {
	ID           string
	Endorsements []string
	private      func() *rsa.PrivateKey
}

// TeamsKey is the one that every tenant publishes.
var TeamsKey = NewKey("teams-1", "msteams", "skype")

// NewKey returns a key that no tenant publishes yet.
func NewKey(id string, endorsements ...string) Key {
	return Key{id, endorsements, sync.OnceValue(func() *rsa.PrivateKey {
		key, _ := rsa.GenerateKey(rand.Reader, 2048) // fails only for another size
		return key
	})}
}

// Sign makes a token.
func (k Key) Sign(claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims)
	token.Header["kid"] = k.ID
	signed, _ := token.SignedString(k.private()) // fails only for another kind of key
	return signed
}

// Publish adds a key to the tenant's.
func (s *Server) Publish(key Key) { s.locked(func() { s.keys = append(s.keys, key) }) }

// Claims returns those of a good token.
func (s *Server) Claims() jwt.MapClaims {
	now := time.Now()
	return jwt.MapClaims{"iss": issuer, "aud": AppID, "serviceurl": s.ServiceURL, "nbf": now.Unix(), "exp": now.Add(time.Hour).Unix()}
}

// RevokeTokens ends all that the bot holds.
func (s *Server) RevokeTokens() { s.locked(func() { clear(s.tokens) }) }

func (s *Server) mountEntra(mux *http.ServeMux) {
	s.route(mux, "GET /openid", "metadata", "", func(*http.Request, []byte) reply {
		return reply{status: http.StatusOK, body: object{"issuer": issuer, "jwks_uri": s.URL + "/keys", "id_token_signing_alg_values_supported": []string{"RS256"}}}
	})
	s.route(mux, "GET /keys", Keys, "", func(*http.Request, []byte) reply {
		var keys []object
		for _, key := range s.keys {
			modulus := base64.RawURLEncoding.EncodeToString(key.private().N.Bytes())
			keys = append(keys, object{"kty": "RSA", "use": "sig", "kid": key.ID, "x5t": key.ID, "n": modulus, "e": "AQAB", "endorsements": key.Endorsements})
		}
		return reply{status: http.StatusOK, body: object{"keys": keys}}
	})
	s.route(mux, "POST /login/{tenant}", Token, "", s.issue)
}

func (s *Server) issue(r *http.Request, body []byte) reply {
	refuse := func(status int, code, description string) reply {
		return reply{status: status, body: object{"error": code, "error_description": description}}
	}
	form, _ := url.ParseQuery(string(body))
	switch {
	case r.PathValue("tenant") != TenantID:
		return refuse(http.StatusBadRequest, "invalid_request", "AADSTS90002: Tenant not found.")
	case form.Get("grant_type") != "client_credentials":
		return refuse(http.StatusBadRequest, "unsupported_grant_type", "AADSTS70003: Unsupported grant type.")
	case form.Get("client_id") != AppID:
		return refuse(http.StatusBadRequest, "unauthorized_client", "AADSTS700016: Application not found in the directory.")
	case form.Get("client_secret") != Secret:
		return refuse(http.StatusUnauthorized, "invalid_client", "AADSTS7000215: Invalid client secret provided.")
	}
	token := rand.Text()
	s.tokens[token] = form.Get("scope")
	return reply{status: http.StatusOK, body: object{"token_type": "Bearer", "expires_in": 3599, "access_token": token}}
}
