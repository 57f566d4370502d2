package oauth_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kind"
	"errand/integrations/oauth"
)

func TestOIDCProvider(t *testing.T) {
	issuer := peers.StartIssuer(t, peers.IssuerOptions{})
	enrolled := func(t *testing.T) *integration {
		in := newIntegration(t, issuer.Protect(deskGuard), issuer.Address, issuer.Approve)
		in.enrol()
		return in
	}

	t.Run("signs in, and says who did", func(t *testing.T) {
		in := enrolled(t)
		request := newRequest()
		request.ChooseAccount = true
		token, err := in.trySignIn("ana", request)
		require.NoError(t, err)
		require.NoError(t, in.call(token, "find"))
		assert.Equal(t, []string{"ana"}, in.desk.Callers())
		assert.Equal(t, oauth.Identity{Subject: "ana", Name: "Ana", Email: "ana@example.com", EmailVerified: true}, token.Identity)
		assert.ErrorIs(t, enrolled(t).call(token, "find"), kind.ErrUnauthorized)
	})

	t.Run("rotates, and ends a grant whose token comes twice", func(t *testing.T) {
		in := enrolled(t)
		first := in.signIn("ana")
		second := in.refresh(first)
		assert.NotEqual(t, first.Refresh, second.Refresh)
		assert.Equal(t, first.Identity, second.Identity)
		require.NoError(t, in.call(second, "find"))
		_, err := in.tryRefresh(first)
		require.ErrorIs(t, err, oauth.ErrGrantEnded)
		_, err = in.tryRefresh(second)
		assert.ErrorIs(t, err, oauth.ErrGrantEnded)
	})

	t.Run("widens scopes", func(t *testing.T) {
		in := enrolled(t)
		narrow := in.signIn("ana")
		refusal, ok := errors.AsType[*kind.ChallengeError](in.call(narrow, "close"))
		require.True(t, ok)
		wide := in.signIn("ana", append(narrow.Scopes, oauth.ParseChallenge(refusal.Challenges).Scope)...)
		assert.NoError(t, in.call(wide, "close"))
	})

	t.Run("revokes", func(t *testing.T) {
		in := enrolled(t)
		token := in.signIn("ana")
		require.NoError(t, in.client.Revoke(t.Context(), in.provider, in.app, token))
		require.ErrorIs(t, in.call(token, "find"), kind.ErrUnauthorized)
		_, err := in.tryRefresh(token)
		assert.ErrorIs(t, err, oauth.ErrGrantEnded)
	})

	t.Run("tells a known app from a forgotten one", func(t *testing.T) {
		in := enrolled(t)
		assert.True(t, in.known())
		in.app.ID = "forgotten"
		assert.False(t, in.known())
	})

	t.Run("takes a callback on loopback", func(t *testing.T) {
		in := enrolled(t)
		in.self.RedirectURL = "http://localhost:8080/oauth/callback"
		in.enrol()
		assert.NoError(t, in.call(in.refresh(in.signIn("ana")), "find"))
	})

	t.Run("needs an editor's scopes if the server names none", func(t *testing.T) {
		guard := deskGuard
		guard.Scopes = nil
		in := newIntegration(t, issuer.Protect(guard), issuer.Address, issuer.Approve)
		in.enrol()
		_, err := in.trySignIn("ana", newRequest())
		require.ErrorIs(t, err, oauth.ErrDenied)
		in.quirks.Scopes = []string{"openid"}
		assert.NoError(t, in.call(in.refresh(in.signIn("ana")), "find"))
	})
}
