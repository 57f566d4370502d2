package ssofake

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/assert"
	"golang.org/x/oauth2"

	"errand/admin/sso"
)

func (p *Provider) token(w http.ResponseWriter, r *http.Request) {
	id, secret := r.PostFormValue("client_id"), r.PostFormValue("client_secret")
	if p.vendor == sso.Okta || p.vendor == sso.Other {
		id, secret, _ = r.BasicAuth()
		secret, _ = url.QueryUnescape(secret) // a bad one is a wrong one
	}
	refuse := func(code, slackCode, description string) {
		if p.vendor == sso.Slack {
			answer(w, http.StatusOK, Claims{"ok": false, "error": slackCode})
			return
		}
		answer(w, http.StatusBadRequest, Claims{"error": code, "error_description": description})
	}
	if id != ClientID || secret != Secret {
		refuse("invalid_client", "bad_client_secret", "no app has the secret "+secret)
		return
	}
	stored, _ := p.codes.LoadAndDelete(r.PostFormValue("code"))
	g, issued := stored.(grant)
	verifier := r.PostFormValue("code_verifier")
	if !issued || len(verifier) < 43 || oauth2.S256ChallengeFromVerifier(verifier) != g.challenge || r.PostFormValue("redirect_uri") != p.callback {
		refuse("invalid_grant", "invalid_code", "the code is not valid")
		return
	}
	access := rand.Text()
	p.tokens.Store("Bearer "+access, g)
	answer(w, http.StatusOK, Claims{"access_token": access, "token_type": "Bearer", "id_token": p.sign(g)})
}

func (p *Provider) sign(g grant) string {
	payload, err := json.Marshal(p.idToken(g))
	assert.NoError(p.t, err)
	with := jose.SigningKey{Algorithm: jose.RS256, Key: key()}
	switch g.Signer {
	case "none":
		return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + base64.RawURLEncoding.EncodeToString(payload) + "."
	case "stranger":
		with.Key = strangersKey()
	case "secret":
		with = jose.SigningKey{Algorithm: jose.HS256, Key: []byte(strings.Repeat(Secret, 3))}
	}
	signer, err := jose.NewSigner(with, (&jose.SignerOptions{}).WithHeader("kid", "1"))
	assert.NoError(p.t, err)
	signed, err := signer.Sign(payload)
	assert.NoError(p.t, err)
	token, err := signed.CompactSerialize()
	assert.NoError(p.t, err)
	return token
}

func (p *Provider) bearer(w http.ResponseWriter, r *http.Request) (grant, bool) {
	stored, _ := p.tokens.Load(r.Header.Get("Authorization"))
	g, known := stored.(grant)
	if !assert.True(p.t, known, "a token came that this provider did not issue") || g.LookUpsFail {
		answer(w, http.StatusServiceUnavailable, Claims{"error": "unavailable"})
		return g, false
	}
	return g, true
}

func (p *Provider) userInfo(w http.ResponseWriter, r *http.Request) {
	if g, ok := p.bearer(w, r); ok {
		answer(w, http.StatusOK, g.userInfo())
	}
}

// graph pages sooner than it is asked to, and lists a role among the groups.
func (p *Provider) graph(w http.ResponseWriter, r *http.Request) {
	g, ok := p.bearer(w, r)
	if !ok {
		return
	} else if !slices.Contains(g.scopes, "User.Read") {
		answer(w, http.StatusForbidden, Claims{"error": Claims{"code": "Authorization_RequestDenied"}})
		return
	}
	from, _ := strconv.Atoi(r.FormValue("$skiptoken")) // the first page has none
	to := min(from+100, len(g.Groups))
	entries := []Claims{{"@odata.type": "#microsoft.graph.directoryRole", "id": "a-role"}}
	for _, id := range g.Groups[from:to] {
		entries = append(entries, Claims{"@odata.type": "#microsoft.graph.group", "id": id})
	}
	page := Claims{"value": entries}
	if to < len(g.Groups) {
		page["@odata.nextLink"] = cmp.Or(g.NextPage, p.URL) + r.URL.Path + "?$skiptoken=" + strconv.Itoa(to)
	}
	answer(w, http.StatusOK, page)
}
