package oauth_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

func TestEachPersonCallsAsThemselves(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	ana, ben := in.signIn("ana"), in.signIn("ben")
	require.NoError(t, in.call(ben, "find"))
	issuer.ExpireAccessTokens()
	require.ErrorIs(t, in.call(ana, "find"), kind.ErrUnauthorized)
	require.NoError(t, in.call(in.refresh(ana), "find"))

	assert.Equal(t, []string{"ben", "ana"}, in.desk.Callers())
	assert.Equal(t, oauth.Identity{Subject: "ana", Name: "Ana", Email: "ana@example.com", EmailVerified: true}, ana.Identity)
	assert.Equal(t, in.desk.URL, issuer.Authorizations()[0].Get("resource"))
}

func TestWiderScopesOnDemand(t *testing.T) {
	_, in := ready(t, oauthfake.Options{})
	narrow := in.signIn("ana")
	refusal, ok := errors.AsType[*kind.ChallengeError](in.call(narrow, "close"))
	require.True(t, ok)
	challenge := oauth.ParseChallenge(refusal.Challenges)
	assert.Equal(t, "insufficient_scope", challenge.Error)

	wide := in.signIn("ana", append(narrow.Scopes, challenge.Scope)...)
	assert.Equal(t, []string{"read", "openid", "email", "profile", "write"}, wide.Scopes)
	assert.NoError(t, in.call(wide, "close"))
}

func TestTokenIsBoundToItsServer(t *testing.T) {
	for _, separate := range []bool{false, true} {
		guard := deskGuard
		guard.SecondPath, guard.SeparateAudiences = "/v2/mcp", separate
		issuer, in := discovered(t, oauthfake.Options{}, guard)
		in.enrol()
		token := in.signIn("ana")
		require.NoError(t, in.call(token, "find"))
		assert.Equal(t, separate, in.callAt(in.desk.SecondURL, token, "find") != nil)

		other := issuer.Protect(deskGuard)
		in.client = clientFor(t, other.Address)
		assert.ErrorIs(t, in.callAt(other.URL, token, "find"), kind.ErrUnauthorized)
	}
}
