package oauth_test

import (
	"errors"
	"net/url"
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

func TestRefusedConsent(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	request := newRequest()
	callback := issuer.Refuse(in.authorizeURL(request))
	assert.Equal(t, request.State, callback.Query().Get("state"))
	_, err := in.finish(request, callback)
	require.ErrorIs(t, err, oauth.ErrDenied)
	assert.Empty(t, issuer.TokenRequests())
}

func TestCodeServesOnlyItsOwnSignIn(t *testing.T) {
	for name, spoil := range map[string]func(*integration, *oauth.Request, *url.URL){
		"another verifier": func(_ *integration, request *oauth.Request, _ *url.URL) { *request = newRequest() },
		"another callback": func(in *integration, _ *oauth.Request, _ *url.URL) { in.self.RedirectURL += "/" },
		"another app":      func(in *integration, _ *oauth.Request, _ *url.URL) { in.enrol() },
		"a second time": func(in *integration, request *oauth.Request, callback *url.URL) {
			_, err := in.finish(*request, callback)
			require.NoError(in.t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			issuer, in := ready(t, oauthfake.Options{})
			request := newRequest()
			callback := issuer.Approve(in.authorizeURL(request), "ana")
			spoil(in, &request, callback)
			_, err := in.finish(request, callback)
			require.ErrorIs(t, err, oauth.ErrGrantEnded)
			assert.Empty(t, issuer.Grants())
		})
	}
}

func TestAppGoesToNoOtherIssuer(t *testing.T) {
	_, in := ready(t, oauthfake.Options{Apps: []oauthfake.App{enteredApp}})
	token := in.signIn("ana")
	other := oauthfake.Start(t, oauthfake.Options{})
	other.Adopt(in.desk)
	moved := newIntegration(t, in.desk, other.Address, other.Approve)
	require.Equal(t, other.URL, moved.provider.Issuer)
	moved.app = in.app

	_, err := moved.tryRefresh(token)
	require.ErrorIs(t, err, oauth.ErrClientUnknown)
	_, err = moved.client.Exchange(t.Context(), moved.provider, moved.app, moved.self, moved.quirks, newRequest(), "code")
	require.ErrorIs(t, err, oauth.ErrClientUnknown)
	require.ErrorIs(t, moved.client.Revoke(t.Context(), moved.provider, moved.app, token), oauth.ErrClientUnknown)
	assert.False(t, moved.known())
	assert.Empty(t, other.TokenRequests())
}
