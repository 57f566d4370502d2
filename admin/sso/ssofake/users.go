package ssofake

import (
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"errand/admin/sso"
)

// Claims are those of a token or an answer.
type Claims map[string]any

// User is who signs in, and what goes wrong when they do.
type User struct {
	ID, Email, Name string
	Groups          []string
	// Token and UserInfo replace claims. Nil takes one away.
	Token, UserInfo Claims
	// Signer is "" for the provider's key, or "stranger", "secret" or "none".
	Signer string
	// LookUpsFail breaks userinfo and Graph.
	LookUpsFail bool
	// NextPage replaces the host at which Graph's list goes on.
	NextPage string
}

type grant struct {
	User
	nonce, challenge string
	scopes           []string
}

// maxGroups is the most that fit in a token of Entra's.
const maxGroups = 200

// Approve stands for the provider's pages: it checks the request, and returns the callback.
func (p *Provider) Approve(authorizeURL string, user User) string {
	p.t.Helper()
	address, rawQuery, _ := strings.Cut(authorizeURL, "?")
	query, err := url.ParseQuery(rawQuery)
	require.NoError(p.t, err)
	require.Equal(p.t, []string{p.URL + "/authorize", ClientID, p.callback, "code", "S256"},
		[]string{address, query.Get("client_id"), query.Get("redirect_uri"), query.Get("response_type"), query.Get("code_challenge_method")})
	require.NotContains(p.t, []string{query.Get("state"), query.Get("nonce"), query.Get("code_challenge")}, "")
	scopes := strings.Fields(query.Get("scope"))
	require.Contains(p.t, scopes, "openid")
	require.Subset(p.t, append([]string{"openid", "profile", "email"}, map[sso.Vendor]string{sso.Entra: "User.Read", sso.Okta: "groups"}[p.vendor]), scopes)
	code := rand.Text()
	p.codes.Store(code, grant{user, query.Get("nonce"), query.Get("code_challenge"), scopes})
	return p.callback + "?" + url.Values{"code": {code}, "state": {query.Get("state")}}.Encode()
}

func (g grant) profile() Claims {
	return Claims{"sub": g.ID, "email": g.Email, "email_verified": true, "name": g.Name}
}

func (p *Provider) idToken(g grant) Claims {
	c := g.profile()
	switch p.vendor {
	case sso.Entra:
		c = c.with(Claims{"sub": rand.Text(), "oid": g.ID, "tid": Tenant, "email_verified": nil, "xms_edov": true, "preferred_username": g.Email})
		if len(g.Groups) > maxGroups {
			c = c.with(Claims{"_claim_names": Claims{"groups": "src1"}, "_claim_sources": Claims{"src1": Claims{"endpoint": p.URL + "/retired"}}})
		} else if len(g.Groups) > 0 {
			c["groups"] = g.Groups
		}
	case sso.Google:
		c = c.with(Claims{"hd": Domain, "azp": ClientID})
	case sso.Okta:
		c = Claims{"sub": g.ID}
	case sso.Slack:
		c = c.with(Claims{"https://slack.com/user_id": g.ID, "https://slack.com/team_id": Team})
	case sso.Other:
		c["groups"] = append([]string{}, g.Groups...)
	}
	now := time.Now()
	return c.with(Claims{"iss": p.Issuer, "aud": ClientID, "nonce": g.nonce, "iat": now.Unix(), "exp": now.Add(time.Hour).Unix()}).with(g.Token)
}

func (g grant) userInfo() Claims {
	c := g.profile()
	if slices.Contains(g.scopes, "groups") && len(g.Groups) > 0 {
		c["groups"] = g.Groups
	}
	return c.with(g.UserInfo)
}

func (c Claims) with(changes Claims) Claims {
	maps.Copy(c, changes)
	maps.DeleteFunc(c, func(_ string, value any) bool { return value == nil })
	return c
}
