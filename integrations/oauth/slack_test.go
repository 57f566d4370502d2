package oauth_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
)

func TestSlackGetsCommasAndGivesThePersonsToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, map[string]string{
			"nested": `{"ok":true,"access_token":"xoxb-1","authed_user":{"id":"U1","access_token":"xoxp-1","token_type":"user","scope":"chat:write,users:read"}}`,
			"flat":   `{"ok":true,"access_token":"xoxp-1","token_type":"user","authed_user":{"id":"U1"}}`,
			"spent":  `{"ok":false,"error":"invalid_code"}`,
		}[r.FormValue("code")])
	}))
	defer server.Close()
	provider, err := oauth.Written(server.URL+"/authorize", server.URL+"/token", oauth.Slack)
	require.NoError(t, err)
	app, quirks := oauth.App{ID: "app", Secret: "secret", Issuer: provider.Issuer}, oauth.Quirks{Scopes: []string{"chat:write", "users:read"}}
	address, err := url.Parse(oauth.AuthorizeURL(provider, app, oauth.Self{}, quirks, oauth.Request{}))
	require.NoError(t, err)
	assert.Equal(t, "chat:write,users:read", address.Query().Get("scope"))

	exchange := func(code string) (oauth.Token, error) {
		return oauth.Client{HTTP: server.Client()}.Exchange(t.Context(), provider, app, oauth.Self{}, quirks, oauth.Request{}, code)
	}
	for _, code := range []string{"nested", "flat"} {
		token, err := exchange(code)
		require.NoError(t, err)
		assert.Equal(t, oauth.Token{Access: "xoxp-1", Scopes: quirks.Scopes}, token)
	}
	_, err = exchange("spent")
	assert.ErrorIs(t, err, oauth.ErrGrantEnded)
}
