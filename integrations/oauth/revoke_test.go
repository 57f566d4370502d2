package oauth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

func TestRevoke(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	ana, ben := in.signIn("ana"), in.signIn("ben")
	for range 2 {
		require.NoError(t, in.client.Revoke(t.Context(), in.provider, in.app, ana))
	}
	assert.Equal(t, []string{"ben"}, issuer.Grants())
	assert.Equal(t, 1, issuer.Revocations())

	require.NoError(t, in.client.Revoke(t.Context(), in.provider, in.app, oauth.Token{Access: ben.Access}))
	assert.ErrorIs(t, in.call(ben, "find"), kind.ErrUnauthorized)
}

func TestRevokeByHand(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{NoRevocation: true})
	require.ErrorIs(t, in.client.Revoke(t.Context(), in.provider, in.app, in.signIn("ana")), oauth.ErrNoRevocation)
	assert.Equal(t, issuer.URL, oauth.RevokeByHand(in.provider))
	assert.Equal(t, "https://myapps.microsoft.com", oauth.RevokeByHand(oauth.Provider{Vendor: oauth.Entra}))
}

func TestAnswersToRevocation(t *testing.T) {
	revoke := func(status int, code string) error {
		in := scripted(t, map[string]page{"/revoke": {status, "application/json", `{"error":"` + code + `"}`}})
		return in.client.Revoke(t.Context(), in.provider, in.app, oauth.Token{Refresh: "xyzzy"})
	}
	assert.NoError(t, revoke(400, "invalid_token"))
	assert.ErrorIs(t, revoke(400, "unsupported_token_type"), oauth.ErrNoRevocation)
	assert.ErrorIs(t, revoke(200, "invalid_client"), oauth.ErrClientUnknown)
	assert.ErrorContains(t, revoke(503, "invalid_token"), "Try again later")
}
