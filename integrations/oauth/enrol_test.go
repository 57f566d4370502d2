package oauth_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

func TestRegistersAPublicAppIfItMay(t *testing.T) {
	for secretsOnly, method := range map[bool]string{false: "none", true: "client_secret_basic"} {
		issuer, in := ready(t, oauthfake.Options{SecretsOnly: secretsOnly})
		assert.Equal(t, []oauthfake.Registration{{
			ID: in.app.ID, Secret: in.app.Secret, Name: "Errand", RedirectURLs: []string{redirectURL}, AuthMethod: method,
			GrantTypes: []string{"authorization_code", "refresh_token"}, Type: "web", Scope: "read openid email profile",
		}}, issuer.Registrations())
		assert.NoError(t, in.call(in.refresh(in.signIn("ana")), "find"))
	}
}

func TestDocumentTakesThePlaceOfRegistering(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{Documents: oauthfake.FromLoopback})
	require.Equal(t, oauth.Registered, in.app.Origin, "an issuer cannot fetch from a private install")

	in.self.DocumentURL = serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(oauth.Document(oauth.Self{RedirectURL: redirectURL, DocumentURL: "http://" + r.Host + r.URL.Path}))
	}) + "/client.json"
	in.enrol()
	assert.Equal(t, oauth.FromDocument, in.app.Origin)
	assert.Len(t, issuer.Registrations(), 1)
	assert.NoError(t, in.call(in.refresh(in.signIn("ana")), "find"))
}

func TestEnteredApp(t *testing.T) {
	for _, method := range []string{"client_secret_basic", "client_secret_post"} {
		app := enteredApp
		app.AuthMethod = method
		issuer, in := ready(t, oauthfake.Options{NoRegistration: true, Apps: []oauthfake.App{app}})
		_, err := in.client.Enrol(t.Context(), in.provider, in.self)
		require.ErrorIs(t, err, oauth.ErrNeedsApp)

		in.provider.AuthMethods = []string{method}
		token := in.refresh(in.signIn("ana"))
		assert.Len(t, issuer.TokenRequests(), 2, "a method was found by trial")

		app.Secret = "renewed"
		issuer.SetApps(app)
		_, err = in.tryRefresh(token)
		require.ErrorIs(t, err, oauth.ErrClientUnknown)
		in.app.Secret = app.Secret
		require.NoError(t, in.client.Revoke(t.Context(), in.provider, in.app, in.refresh(token)))
		assert.Empty(t, issuer.Grants())
	}
}

func TestForgottenAppIsRegisteredAgain(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	token := in.signIn("ana")
	require.True(t, in.known())
	require.Equal(t, []string{"ana"}, issuer.Grants(), "asking ended a grant")

	issuer.ForgetClients()
	_, err := issuer.TryApprove(in.authorizeURL(newRequest()), "ana")
	require.ErrorContains(t, err, "unknown client")
	_, err = in.tryRefresh(token)
	require.ErrorIs(t, err, oauth.ErrClientUnknown)
	require.False(t, in.known())

	in.enrol()
	assert.NoError(t, in.call(in.signIn("ana"), "find"))
}

func TestOutageSaysNothingAboutAnApp(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{})
	issuer.SetDown(true)
	_, err := in.client.Known(t.Context(), in.provider, in.app)
	require.Error(t, err)
	assert.Nil(t, outcomeOf(err))
}

func TestFailedRegistration(t *testing.T) {
	for _, c := range []struct {
		answer  page
		guessed bool
		outcome error
	}{
		{page{status: 403}, false, oauth.ErrNeedsApp},
		{page{400, "application/json", `{"error":"invalid_redirect_uri"}`}, true, oauth.ErrNeedsApp},
		{page{200, "text/html", "<html>"}, true, oauth.ErrNoOAuth},
		{document(`{}`), false, nil},
		{page{status: 503}, true, nil},
	} {
		in := scripted(t, map[string]page{"/register": c.answer})
		in.provider.Guessed = c.guessed
		_, err := in.client.Enrol(t.Context(), in.provider, in.self)
		require.Error(t, err)
		assert.Equal(t, c.outcome, outcomeOf(err), "%v", c)
	}
}
