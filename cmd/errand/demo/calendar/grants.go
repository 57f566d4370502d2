package calendar

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"time"
)

const (
	codeLifetime = time.Minute
	// accessLifetime is short, so that a visitor gets to see tokens renewed.
	accessLifetime = 2 * time.Minute
)

// grant is one sign-in. It holds its code and tokens only as digests.
type grant struct {
	Client string   `json:"client"`
	User   user     `json:"user"`
	Scopes []string `json:"scopes"`

	Code        string    `json:"code"`
	CodeExpires time.Time `json:"code_expires"`
	Challenge   string    `json:"challenge"`
	RedirectURI string    `json:"redirect_uri"`

	// Refresh is empty until the code is exchanged.
	Refresh string `json:"refresh,omitempty"`
	// Access holds when each access token expires.
	Access map[string]time.Time `json:"access,omitempty"`
}

// digest is also PKCE's S256.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// issue replaces the refresh token. Earlier access tokens run their course.
func (g *grant) issue(now time.Time) (access, refresh string) {
	access, refresh = rand.Text(), rand.Text()
	live := map[string]time.Time{digest(access): now.Add(accessLifetime)}
	maps.Copy(live, g.Access)
	maps.DeleteFunc(live, func(_ string, expires time.Time) bool { return !now.Before(expires) })
	g.Access, g.Refresh = live, digest(refresh)
	return access, refresh
}

func (s *state) findGrant(matches func(*grant) bool) *grant {
	if at := slices.IndexFunc(s.Grants, matches); at >= 0 {
		return s.Grants[at]
	}
	return nil
}

func (s *state) endGrants(matches func(*grant) bool) { s.Grants = slices.DeleteFunc(s.Grants, matches) }
