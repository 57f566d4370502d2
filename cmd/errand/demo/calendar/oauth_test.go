package calendar

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"
)

func TestAVisitorSignsInAsWhomTheyPick(t *testing.T) {
	v := newVisit(t)
	page := v.send(http.MethodGet, v.pageURL(), "", "").body
	for _, text := range []string{"Sample provider", "&lt;Errand&gt;", ana, ben, "Decline"} {
		assert.Contains(t, page, text)
	}
	assert.JSONEq(t, `{"sub":"1002","name":"Ben","email":"ben@example.com","email_verified":true}`, v.userInfo(v.signIn(ben)).body)
	assert.JSONEq(t, `{"sub":"1001","name":"Ana"}`, v.userInfo(v.signIn(ana, oauth2.SetAuthURLParam("scope", "openid"))).body)
	assert.Equal(t, http.StatusForbidden, v.userInfo(v.signIn(ana, oauth2.SetAuthURLParam("scope", "email"))).status)
}

func TestADeclinedOrFaultyRequestGetsNoCode(t *testing.T) {
	v := newVisit(t)
	for _, c := range []struct{ account, name, value, want string }{
		{"", "prompt", "select_account", "access_denied"},
		{"cleo@example.com", "prompt", "select_account", "access_denied"},
		{ana, "response_type", "token", "unsupported_response_type"},
		{ana, "code_challenge", "", "invalid_request"},
		{ana, "code_challenge_method", "plain", "invalid_request"},
		{ana, "resource", v.endpoint + "/other", "invalid_target"},
	} {
		told := v.choose(c.account, oauth2.SetAuthURLParam(c.name, c.value))
		assert.Equal(t, c.want, told.Get("error"))
		assert.False(t, told.Has("code"))
	}
}

func TestOnlyARegisteredAddressIsRedirectedTo(t *testing.T) {
	v := newVisit(t)
	for name, value := range map[string]string{"redirect_uri": callback + "&more", "client_id": "unknown"} {
		refused := v.send(http.MethodPost, v.pageURL(oauth2.SetAuthURLParam(name, value)), "", "account="+ana)
		assert.Equal(t, http.StatusBadRequest, refused.status)
		assert.Contains(t, refused.body, "not registered")
	}
	for _, app := range []string{`{`, `{}`, `{"redirect_uris":["javascript:go()"]}`, `{"redirect_uris":["http://127.0.0.1/#a"]}`} {
		assert.Equal(t, http.StatusBadRequest, v.send(http.MethodPost, v.issuer.Register, "", app).status, app)
	}
}

func TestACodeHasOneTry(t *testing.T) {
	v := newVisit(t)
	for name, value := range map[string]string{"code_verifier": oauth2.GenerateVerifier(), "redirect_uri": callback + "&more"} {
		code := v.choose(ana).Get("code")
		_, err := v.exchange(code, oauth2.SetAuthURLParam(name, value))
		assert.ErrorContains(t, err, "invalid_grant", name)
		_, err = v.exchange(code)
		assert.ErrorContains(t, err, "invalid_grant", name)
	}

	code := v.choose(ana).Get("code")
	token, err := v.exchange(code)
	require.NoError(t, err)
	_, err = v.exchange(code)
	assert.ErrorContains(t, err, "invalid_grant")
	assert.Equal(t, http.StatusUnauthorized, v.userInfo(token).status, "a replay ends the grant")

	code = v.choose(ana).Get("code")
	v.pass(codeLifetime)
	_, err = v.exchange(code)
	assert.ErrorContains(t, err, "invalid_grant")
}

func TestAGrantServesOnlyItsClient(t *testing.T) {
	v := newVisit(t)
	token, code := v.signIn(ana), v.choose(ana).Get("code")
	for id, want := range map[string]string{v.register(): "invalid_grant", "unknown": "invalid_client"} {
		v.ClientID = id
		_, err := v.exchange(code)
		assert.ErrorContains(t, err, want)
		_, err = v.refresh(token)
		assert.ErrorContains(t, err, want)
		v.send(http.MethodPost, v.issuer.Revoke, "", "client_id="+id+"&token="+token.RefreshToken)
	}
	assert.Equal(t, http.StatusOK, v.userInfo(token).status)
}

func TestTokensExpireAndRotate(t *testing.T) {
	v := newVisit(t)
	first := v.signIn(ana)
	assert.EqualValues(t, 120, first.ExpiresIn)
	v.pass(accessLifetime / 2)
	second, err := v.refresh(first)
	require.NoError(t, err)
	_, err = v.refresh(first)
	assert.ErrorContains(t, err, "invalid_grant")
	assert.Equal(t, http.StatusOK, v.userInfo(first).status)

	v.pass(accessLifetime / 2)
	assert.Contains(t, v.userInfo(first).header.Get("WWW-Authenticate"), `error="invalid_token"`)
	assert.Equal(t, http.StatusOK, v.userInfo(second).status)
	_, err = v.refresh(second)
	assert.NoError(t, err)
}

func TestRevokingEitherTokenEndsTheGrant(t *testing.T) {
	v := newVisit(t)
	one, other, kept := v.signIn(ana), v.signIn(ana), v.signIn(ana)
	for secret, token := range map[string]*oauth2.Token{one.AccessToken: one, other.RefreshToken: other} {
		assert.Equal(t, http.StatusOK, v.send(http.MethodPost, v.issuer.Revoke, "", "client_id="+v.ClientID+"&token="+secret).status)
		assert.Equal(t, http.StatusUnauthorized, v.userInfo(token).status)
		_, err := v.refresh(token)
		assert.ErrorContains(t, err, "invalid_grant")
	}
	assert.Equal(t, http.StatusOK, v.userInfo(kept).status)
}
