package oauth

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

// claims are those of an ID token or of userinfo.
type claims struct {
	Issuer   string    `json:"iss"`
	Audience oneOrMany `json:"aud"`
	Subject  string    `json:"sub"`
	Email    string    `json:"email"`
	Name     string    `json:"name"`
	Username string    `json:"preferred_username"`
	Verified truth     `json:"email_verified"`
	// DomainVerified is Entra's only word on whether an email can be trusted.
	DomainVerified truth `json:"xms_edov"`
}

// truth is a JSON boolean, which some issuers quote.
type truth bool

func (t *truth) UnmarshalJSON(data []byte) error {
	*t = strings.Trim(string(data), `"`) == "true"
	return nil
}

func (c claims) identity() Identity {
	if c.Subject != excerpt(c.Subject) {
		return Identity{}
	}
	who := Identity{Subject: c.Subject, Email: excerpt(c.Email), Name: excerpt(cmp.Or(c.Name, c.Username))}
	who.EmailVerified = bool(c.Verified || c.DomainVerified) && c.Email != "" && who.Email == c.Email
	if who.Email == "" && strings.Contains(c.Username, "@") {
		who.Email = excerpt(c.Username)
	}
	return who
}

// identityIn is zero unless the ID token is the issuer's, for this app. It came
// straight from the token endpoint, so TLS stands in for its signature (OpenID
// Connect Core 3.1.3.7).
func identityIn(idToken string, p Provider, app App) Identity {
	parts := strings.Split(idToken, ".")
	if len(parts) != 3 {
		return Identity{}
	}
	var c claims
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || !decodeLeniently(payload, &c) || !slices.Contains(c.Audience, app.ID) {
		return Identity{}
	}
	if schemeless := p.vendor() == Google && p.isIssuer("https://"+c.Issuer); !schemeless && !p.isIssuer(c.Issuer) {
		return Identity{}
	}
	return c.identity()
}

// withUserInfo never fails a sign-in: many issuers refuse a token that is bound to a server.
func (c Client) withUserInfo(ctx context.Context, p Provider, token Token) Identity {
	if p.UserInfoURL == "" || p.vendor() == Entra { // Entra's is Graph, for which the token is not meant
		return token.Identity
	}
	var told claims
	a, err := c.send(ctx, http.MethodGet, p.UserInfoURL, http.Header{"Authorization": {"Bearer " + token.Access}}, "")
	if err != nil || !a.into(&told) || token.Identity.Subject != "" && told.Subject != token.Identity.Subject {
		return token.Identity
	}
	return token.Identity.updated(told.identity())
}

// updated keeps what a thinner statement about the same person leaves out.
func (i Identity) updated(told Identity) Identity {
	switch told.Subject {
	case "":
		return i
	case i.Subject:
		if told.Name = cmp.Or(told.Name, i.Name); told.Email == "" {
			told.Email, told.EmailVerified = i.Email, i.EmailVerified
		}
	}
	return told
}
