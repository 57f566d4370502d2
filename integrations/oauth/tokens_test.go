package oauth_test

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
	"errand/locales"
)

func TestOneAllowedHostServesEverything(t *testing.T) {
	guard := deskGuard
	guard.OnIssuersHost = true
	issuer, in := discovered(t, oauthfake.Options{}, guard)
	require.Equal(t, issuer.Address, in.desk.Address)
	in.enrol()
	token := in.signIn("ana")
	issuer.ExpireAccessTokens()
	assert.NoError(t, in.call(in.refresh(token), "find"))
}

func TestSpentRefreshTokenEndsTheGrant(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	first := in.signIn("ana")
	second := in.refresh(first)
	assert.NotEqual(t, first.Refresh, second.Refresh)
	assert.NotZero(t, second.Expiry)
	_, err := in.tryRefresh(first)
	require.ErrorIs(t, err, oauth.ErrGrantEnded)
	assert.Empty(t, issuer.Grants())
	assert.Equal(t, 2, issuer.Refreshes())
}

func TestWithdrawnConsentEndsOnlyThatGrant(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	ana, ben := in.signIn("ana"), in.signIn("ben")
	issuer.EndGrants("ana")
	_, err := in.tryRefresh(ana)
	require.ErrorIs(t, err, oauth.ErrGrantEnded)
	assert.NoError(t, in.call(in.refresh(ben), "find"))
}

func TestOutageKeepsTheGrant(t *testing.T) {
	for name, breakNext := range map[string]func(*oauthfake.Issuer){
		"dropped":           (*oauthfake.Issuer).DropNextToken,
		"503":               func(i *oauthfake.Issuer) { i.FailNextToken(503) },
		"429":               func(i *oauthfake.Issuer) { i.FailNextToken(429) },
		"a firewall's 403":  func(i *oauthfake.Issuer) { i.FailNextToken(403) },
		"an empty success":  func(i *oauthfake.Issuer) { i.FailNextToken(200) },
		"500 blaming grant": func(i *oauthfake.Issuer) { i.RefuseNextToken(500, "invalid_grant", "") },
	} {
		t.Run(name, func(t *testing.T) {
			issuer, in := ready(t, oauthfake.Options{})
			token := in.signIn("ana")
			breakNext(issuer)
			_, err := in.tryRefresh(token)
			require.Error(t, err)
			assert.Nil(t, outcomeOf(err))
			assert.Len(t, issuer.TokenRequests(), 2, "the refresh was repeated")
			assert.NoError(t, in.call(in.refresh(token), "find"))
		})
	}
}

func TestAbandonedRefresh(t *testing.T) {
	for spent, hold := range map[bool]func(*oauthfake.Issuer) *oauthfake.Hold{
		false: (*oauthfake.Issuer).HoldTokenBefore, true: (*oauthfake.Issuer).HoldTokenAfter,
	} {
		issuer, in := ready(t, oauthfake.Options{})
		token, held := in.signIn("ana"), hold(issuer)
		ctx, abandon := context.WithCancel(t.Context())
		failure := make(chan error)
		go func() {
			_, err := in.client.Refresh(ctx, in.provider, in.app, in.quirks, token)
			failure <- err
		}()
		held.Wait()
		abandon()
		require.ErrorIs(t, <-failure, context.Canceled)
		held.Discard()
		_, err := in.tryRefresh(token)
		assert.Equal(t, spent, err != nil)
	}
}

func TestRefusalsInEveryDialect(t *testing.T) {
	const asJSON = "application/json"
	for answer, outcome := range map[page]error{
		{400, asJSON, `{"error":"interaction_required"}`}:                                          oauth.ErrGrantEnded,
		{200, asJSON, `{"ok":false,"error":"invalid_refresh_token"}`}:                              oauth.ErrGrantEnded,
		{200, "application/x-www-form-urlencoded", `error=bad_refresh_token`}:                      oauth.ErrGrantEnded,
		{400, "text/plain; charset=utf-8", `{"error":"invalid_grant"}`}:                            oauth.ErrGrantEnded,
		{400, asJSON, `{"error":"invalid_request","error_description":"Invalid refresh token"}`}:   oauth.ErrGrantEnded,
		{400, asJSON, `{"error":"unauthorized_client","error_description":"Invalid client_id"}`}:   oauth.ErrClientUnknown,
		{400, asJSON, `{"error":"invalid_grant","error_description":"AADSTS90094: ask an admin"}`}: oauth.ErrAdminConsent,
		{400, asJSON, `{"error":"invalid_request"}`}:                                               nil,
		{400, asJSON, `{"error":"temporarily_unavailable"}`}:                                       nil,
		{200, "text/html", `<html>`}:                                                               nil,
		document(`{"access_token":"a\r\nX-Header: 1"}`):                                            nil,
		document(`{"access_token":"a","token_type":"DPoP"}`):                                       nil,
	} {
		_, err := scripted(t, map[string]page{"/token": answer}).tryRefresh(oauth.Token{Refresh: "xyzzy"})
		require.Error(t, err, answer.body)
		assert.Equal(t, outcome, outcomeOf(err), answer.body)
	}
}

func TestTokensInEveryDialect(t *testing.T) {
	old := oauth.Token{Access: "old", Refresh: "kept", Scopes: []string{"read"}, Identity: oauth.Identity{Subject: "ana"}}
	rotated := oauth.Token{Access: "a", Refresh: "r", Scopes: []string{"x", "y"}, Identity: old.Identity}
	for answer, want := range map[page]oauth.Token{
		document(`{"access_token":"a"}`):                                                {Access: "a", Refresh: "kept", Scopes: old.Scopes, Identity: old.Identity},
		document(`{"access_token":"a","refresh_token":"r","scope":"x y"}`):              rotated,
		{200, "text/plain", `access_token=a&refresh_token=r&scope=x,y`}:                 rotated,
		{200, "text/plain", ` {"access_token":"a","refresh_token":"r","scope":"x, y"}`}: rotated,
	} {
		token, err := scripted(t, map[string]page{"/token": answer}).tryRefresh(old)
		require.NoError(t, err, answer.body)
		assert.Equal(t, want, token, answer.body)
	}
}

func TestTokenRequestFollowsNoRedirect(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	token := in.signIn("ana")
	in.client = oauth.Client{HTTP: &http.Client{}}
	in.provider.TokenURL = serve(t, http.RedirectHandler(in.provider.TokenURL, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := in.tryRefresh(token)
	require.Error(t, err)
	assert.Zero(t, issuer.Refreshes())
}

func TestEchoedSecretsAreMasked(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{Apps: []oauthfake.App{enteredApp}})
	token := in.signIn("ana")
	secrets := []string{token.Refresh, token.Access, enteredApp.Secret, url.QueryEscape(enteredApp.Secret)}
	issuer.RefuseNextToken(400, "invalid_grant", "got\x00\n"+strings.Join(secrets, " ")+strings.Repeat(" more", 1000))
	_, err := in.tryRefresh(token)
	require.ErrorContains(t, err, "invalid_grant: got ••• ••• ••• ••• more")
	assert.Less(t, len(err.Error()), 500)

	german := locales.Of(err).In(locales.German)
	assert.Contains(t, german, locales.Of(oauth.ErrGrantEnded).In(locales.German))
	assert.NotContains(t, german, token.Refresh)
}
