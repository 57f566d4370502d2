package oauthfake

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// A grant is one sign-in, and the family of all tokens that stem from it.
type grant struct {
	person, app, resource string
	scopes                []string
	ended                 bool
}

type accessToken struct {
	grant  *grant
	expiry time.Time
}

type refreshToken struct {
	grant *grant
	spent bool
}

type tokenReply struct {
	Access    string `json:"access_token"`
	Type      string `json:"token_type"`
	ExpiresIn int    `json:"expires_in"`
	Refresh   string `json:"refresh_token,omitempty"`
	Scope     string `json:"scope,omitempty"`
	IDToken   string `json:"id_token,omitempty"`
}

func (i *Issuer) mint(sort string) string {
	secret := sort + "-" + rand.Text()
	i.secrets = append(i.secrets, secret)
	return secret
}

func (i *Issuer) token(w http.ResponseWriter, r *http.Request) {
	app, objection := i.authenticate(r)
	i.mu.Lock()
	defer i.mu.Unlock()
	var reply tokenReply
	switch grantType := r.PostForm.Get("grant_type"); {
	case objection != nil:
	case grantType == "authorization_code":
		reply, objection = i.exchange(app, r.PostForm)
	case grantType == "refresh_token":
		reply, objection = i.refresh(app, r.PostForm)
	default:
		objection = &refusal{"unsupported_grant_type", grantType}
	}
	if objection != nil {
		objection.send(w)
		return
	}
	sendJSON(w, http.StatusOK, reply)
}

func (i *Issuer) exchange(app App, form url.Values) (tokenReply, *refusal) {
	c, verifier := i.codes[form.Get("code")], form.Get("code_verifier")
	if c == nil || c.grant.app != app.ID {
		return tokenReply{}, &refusal{"invalid_grant", "unknown code"}
	}
	if c.used {
		c.grant.ended = true
		return tokenReply{}, &refusal{"invalid_grant", "the code was used before"}
	}
	c.used = true
	switch objection := i.checkResource(form, c.grant.resource); {
	case form.Get("redirect_uri") != c.redirectURL:
		return tokenReply{}, &refusal{"invalid_grant", "another redirect_uri"}
	case len(verifier) < 43 || len(verifier) > 128 || oauth2.S256ChallengeFromVerifier(verifier) != c.challenge:
		return tokenReply{}, &refusal{"invalid_grant", "PKCE verification failed"}
	case objection != nil:
		return tokenReply{}, objection
	}
	i.grants = append(i.grants, c.grant)
	return i.issue(c.grant, c.offline), nil
}

func (i *Issuer) refresh(app App, form url.Values) (tokenReply, *refusal) {
	old := i.refreshTokens[form.Get("refresh_token")]
	if old == nil {
		return tokenReply{}, &refusal{"invalid_grant", "unknown refresh token"}
	}
	i.refreshes++
	if old.spent {
		old.grant.ended = true
	}
	switch objection := i.checkResource(form, old.grant.resource); {
	case old.grant.ended || old.grant.app != app.ID:
		return tokenReply{}, &refusal{"invalid_grant", "the grant has ended"}
	case objection != nil:
		return tokenReply{}, objection
	case i.needsAdminConsent:
		return tokenReply{}, &refusal{"invalid_grant", "AADSTS90094: Admin consent is required for the permissions requested."}
	}
	old.spent = i.options.Like == ""
	return i.issue(old.grant, i.options.Like != Google), nil
}

func (i *Issuer) issue(g *grant, offline bool) tokenReply {
	reply := tokenReply{Access: i.mint("access"), Type: "Bearer", ExpiresIn: int(i.options.Lifetime.Seconds()), Scope: strings.Join(g.scopes, " ")}
	i.accessTokens[reply.Access] = &accessToken{g, time.Now().Add(i.options.Lifetime)}
	if offline {
		reply.Refresh = i.mint("refresh")
		i.refreshTokens[reply.Refresh] = &refreshToken{grant: g}
	}
	if slices.Contains(g.scopes, "openid") && !i.options.NoIdentity {
		reply.IDToken = i.idToken(g)
	}
	return reply
}

func (i *Issuer) revoke(w http.ResponseWriter, r *http.Request) {
	app, objection := i.authenticate(r)
	if objection != nil {
		objection.send(w)
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	value := r.PostForm.Get("token")
	if refresh := i.refreshTokens[value]; refresh != nil && refresh.grant.app == app.ID && !refresh.grant.ended {
		for _, g := range i.grants {
			g.ended = g.ended || g == refresh.grant || i.options.Like == Google && g.person == refresh.grant.person
		}
		i.revocations++
	}
	if access := i.accessTokens[value]; access != nil && access.grant.app == app.ID && !access.grant.ended {
		delete(i.accessTokens, value)
		i.revocations++
	}
}

// Introspect says what an access token is good for.
func (i *Issuer) Introspect(token string) Access {
	i.mu.Lock()
	defer i.mu.Unlock()
	found := i.accessTokens[token]
	if found == nil || found.grant.ended || !time.Now().Before(found.expiry) {
		return Access{}
	}
	return Access{Person: found.grant.person, Audience: found.grant.resource, AnyAudience: !i.bindsTokens(), Scopes: found.grant.scopes}
}
