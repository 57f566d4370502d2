package calendar

import (
	"net/http"
	"net/url"
	"strings"
)

type tokenResponse struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token"`
	Scope     string `json:"scope"`
}

func (p provider) token(w http.ResponseWriter, r *http.Request) {
	issued := tokenResponse{Type: "Bearer", ExpiresIn: int(accessLifetime.Seconds())}
	err := p.asClient(r, func(s *state, clientID string) error {
		var found *grant
		switch kind := r.PostForm.Get("grant_type"); {
		case !forCalendar(r):
			return invalidTarget
		case kind == "authorization_code":
			found = p.redeem(s, clientID, r.PostForm)
		case kind == "refresh_token":
			refresh := digest(r.PostForm.Get("refresh_token"))
			found = s.findGrant(func(g *grant) bool { return g.Client == clientID && g.Refresh == refresh })
		default:
			return unsupportedGrantType
		}
		if found == nil {
			return invalidGrant
		}
		issued.Access, issued.Refresh = found.issue(p.now())
		issued.Scope = strings.Join(found.Scopes, " ")
		return nil
	})
	if err != nil {
		refuse(w, err)
		return
	}
	writeJSON(w, http.StatusOK, issued)
}

// redeem gives a code one try. A wrong or second one ends its grant, as the
// code may have been stolen.
func (p provider) redeem(s *state, clientID string, form url.Values) *grant {
	code := digest(form.Get("code"))
	hasCode := func(g *grant) bool { return g.Code == code }
	if g := s.findGrant(hasCode); g != nil && g.Refresh == "" && p.now().Before(g.CodeExpires) &&
		g.Client == clientID && g.RedirectURI == form.Get("redirect_uri") && g.Challenge == digest(form.Get("code_verifier")) {
		return g
	}
	s.endGrants(hasCode)
	return nil
}

// revoke ends the whole grant, given either kind of token. An unknown token is
// no error (RFC 7009).
func (p provider) revoke(w http.ResponseWriter, r *http.Request) {
	err := p.asClient(r, func(s *state, clientID string) error {
		token := digest(r.PostForm.Get("token"))
		s.endGrants(func(g *grant) bool { return g.Client == clientID && (g.Refresh == token || !g.Access[token].IsZero()) })
		return nil
	})
	if err != nil {
		refuse(w, err)
	}
}
