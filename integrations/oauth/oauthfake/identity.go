package oauthfake

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

type claims struct {
	Issuer   string `json:"iss,omitempty"`
	Audience string `json:"aud,omitempty"`
	Subject  string `json:"sub"`
	Name     string `json:"name"`
	Email    string `json:"email"`
	Verified bool   `json:"email_verified"`
}

func claimsOf(person string) claims {
	return claims{Subject: person, Name: cases.Title(language.English).String(person), Email: person + "@example.com", Verified: true}
}

// idToken has no real signature: a client that gets it from the token endpoint needs none.
func (i *Issuer) idToken(g *grant) string {
	c := claimsOf(g.person)
	c.Issuer, c.Audience = i.URL, g.app
	payload, _ := json.Marshal(c) // strings always encode
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"RS256"}`)) + "." + encode(payload) + "." + encode([]byte("unsigned"))
}

func (i *Issuer) userInfo(w http.ResponseWriter, r *http.Request) {
	person := i.Introspect(bearer(r)).Person
	if person == "" {
		sendJSON(w, http.StatusUnauthorized, refusal{Code: "invalid_token"})
		return
	}
	sendJSON(w, http.StatusOK, claimsOf(person))
}

func bearer(r *http.Request) string {
	if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		return token
	}
	return ""
}
