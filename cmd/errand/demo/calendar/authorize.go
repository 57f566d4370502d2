package calendar

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// authorize shows the page on GET, and takes the visitor's choice on POST. The
// page posts to its own address, so both check the same query.
func (p provider) authorize(w http.ResponseWriter, r *http.Request) {
	asked := r.URL.Query()
	var app client
	if err := p.store.use(func(s *state) error { app = s.Clients[asked.Get("client_id")]; return nil }); err != nil {
		showPage(w, http.StatusInternalServerError, page{Problem: "The calendar can't read its data: " + err.Error()})
		return
	}
	back, err := url.Parse(asked.Get("redirect_uri"))
	if err != nil || !slices.Contains(app.RedirectURIs, asked.Get("redirect_uri")) {
		showPage(w, http.StatusBadRequest, page{Problem: "The app that sent you here is not registered with this return address. Go back to it and start again."})
		return
	}
	var code string
	switch {
	case asked.Get("response_type") != "code":
		err = unsupportedResponseType
	case asked.Get("code_challenge_method") != "S256" || len(asked.Get("code_challenge")) != len(digest("")):
		err = invalidRequest
	case !forCalendar(r):
		err = invalidTarget
	case r.Method != http.MethodPost:
		showPage(w, http.StatusOK, page{App: cmp.Or(app.Name, "An app"), Host: back.Host, Users: users})
		return
	default:
		code, err = p.consent(asked, r.PostFormValue("account"))
	}
	sendBack(w, r, back, code, err)
}

// consent takes any choice but a sample user's email for a no.
func (p provider) consent(asked url.Values, email string) (code string, err error) {
	chosen := slices.IndexFunc(users, func(u user) bool { return u.Email == email })
	if chosen < 0 {
		return "", accessDenied
	}
	code, now := rand.Text(), p.now()
	return code, p.store.use(func(s *state) error {
		s.endGrants(func(g *grant) bool { return g.Refresh == "" && now.After(g.CodeExpires) })
		s.Grants = append(s.Grants, &grant{
			Client: asked.Get("client_id"), User: users[chosen], Scopes: grantedScopes(asked.Get("scope")),
			Code: digest(code), CodeExpires: now.Add(codeLifetime),
			Challenge: asked.Get("code_challenge"), RedirectURI: asked.Get("redirect_uri"),
		})
		return nil
	})
}

// grantedScopes passes over unknown scopes. Asking for none is asking for all.
func grantedScopes(asked string) []string {
	if asked == "" {
		return scopes
	}
	return slices.DeleteFunc(strings.Fields(asked), func(scope string) bool { return !slices.Contains(scopes, scope) })
}

func sendBack(w http.ResponseWriter, r *http.Request, back *url.URL, code string, err error) {
	answer := back.Query()
	answer.Set("iss", origin(r)+issuerPath)
	if state := r.URL.Query().Get("state"); state != "" {
		answer.Set("state", state)
	}
	if err != nil {
		answer.Set("error", string(refusalOf(err)))
	} else {
		answer.Set("code", code)
	}
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}
