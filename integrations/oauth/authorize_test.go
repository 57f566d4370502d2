package oauth_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
)

func paramsOf(t *testing.T, p oauth.Provider, app oauth.App, quirks oauth.Quirks, request oauth.Request) url.Values {
	address, err := url.Parse(oauth.AuthorizeURL(p, app, oauth.Self{RedirectURL: redirectURL}, quirks, request))
	require.NoError(t, err)
	return address.Query()
}

func TestScopesAskedFor(t *testing.T) {
	read, extras := []string{"read"}, []string{"openid", "email", "offline_access"}
	for name, c := range map[string]struct {
		provider oauth.Provider
		app      oauth.App
		quirks   oauth.Quirks
		want     string
	}{
		"none, to get the issuer's defaults":  {provider: oauth.Provider{ExtraScopes: extras}},
		"a vendor that has no defaults":       {provider: oauth.Provider{Vendor: oauth.Google}, want: "openid email profile"},
		"extras that the issuer lists":        {provider: oauth.Provider{Scopes: read, ExtraScopes: extras}, want: "read openid email offline_access"},
		"no email without openid":             {provider: oauth.Provider{Scopes: read, ExtraScopes: []string{"email"}}, want: "read"},
		"an entered app may lack openid":      {oauth.Provider{Scopes: read, ExtraScopes: extras}, oauth.App{Origin: oauth.Entered}, oauth.Quirks{}, "read offline_access"},
		"only what the app is registered for": {oauth.Provider{Scopes: read, ExtraScopes: extras}, oauth.App{Scopes: []string{"read", "openid"}}, oauth.Quirks{}, "read openid"},
		"an editor's replace the server's":    {provider: oauth.Provider{Scopes: read}, quirks: oauth.Quirks{Scopes: []string{"a b", "a"}}, want: "a b"},
	} {
		assert.Equal(t, c.want, paramsOf(t, c.provider, c.app, c.quirks, newRequest()).Get("scope"), name)
	}
}

func TestSettingsCannotReplaceTheProtocol(t *testing.T) {
	p, app, request := oauth.Provider{Resource: "https://desk.example", Scopes: []string{"read"}}, oauth.App{ID: "app"}, newRequest()
	want := paramsOf(t, p, app, oauth.Quirks{}, request)
	settings := map[string]string{"audience": "desk & co", "request_uri": "other", "response_mode": "fragment"}
	for name := range want {
		settings[name] = "other"
	}
	want.Set("audience", "desk & co")
	assert.Equal(t, want, paramsOf(t, p, app, oauth.Quirks{AuthorizeParams: settings}, request))
}

func TestPrompt(t *testing.T) {
	offline := []string{"offline_access"}
	for name, c := range map[string]struct {
		provider      oauth.Provider
		plain, choose string
	}{
		"unknown prompts":   {oauth.Provider{}, "", "login"},
		"a chooser":         {oauth.Provider{Prompts: []string{"select_account"}, Scopes: offline}, "", "select_account"},
		"nothing that fits": {oauth.Provider{Prompts: []string{"none"}}, "", ""},
		"offline access":    {oauth.Provider{Scopes: offline}, "consent", "login consent"},
		"Entra":             {oauth.Provider{Vendor: oauth.Entra, Scopes: offline}, "", "select_account"},
		"Google":            {oauth.Provider{Vendor: oauth.Google}, "consent", "select_account consent"},
	} {
		quirks, request := oauth.Quirks{AuthorizeParams: map[string]string{"login_hint": "ana"}}, newRequest()
		assert.Equal(t, c.plain, paramsOf(t, c.provider, oauth.App{}, quirks, request).Get("prompt"), name)
		request.ChooseAccount = true
		params := paramsOf(t, c.provider, oauth.App{}, quirks, request)
		assert.Equal(t, c.choose, params.Get("prompt"), name)
		assert.NotContains(t, params, "login_hint", name)
	}
}

func TestCallbackMustBeTheIssuers(t *testing.T) {
	silent := oauth.Provider{Issuer: "https://id.example"}
	naming := oauth.Provider{Issuer: silent.Issuer, NamesItself: true}
	tenants := oauth.Provider{Issuer: "https://id.example/{tenantid}/v2.0", Vendor: oauth.Entra}
	for _, c := range []struct {
		provider oauth.Provider
		query    string
		accepted bool
	}{
		{silent, "code=c", true},
		{naming, "code=c&iss=https://id.example", true},
		{tenants, "code=c&iss=https://id.example/t1/v2.0", true},
		{tenants, "code=c&iss=https://id.example/t1/x/v2.0", false},
		{naming, "code=c", false},
		{silent, "code=c&iss=https://id.example/", false},
		{silent, "code=c&iss=https://id.example&iss=https://other.example", false},
		{silent, "error=access_denied&iss=https://other.example", false},
		{silent, "code=c&code=d", false},
		{silent, "code=", false},
	} {
		query, err := url.ParseQuery(c.query)
		require.NoError(t, err)
		code, err := oauth.CheckCallback(c.provider, query)
		assert.Equal(t, c.accepted, err == nil, c.query)
		assert.Equal(t, c.accepted, code == "c", c.query)
		assert.Nil(t, outcomeOf(err), c.query)
	}
}

func TestCallbackErrors(t *testing.T) {
	for _, c := range []struct {
		code, description string
		outcome           error
		says              string
	}{
		{"access_denied", "", oauth.ErrDenied, "not allowed"},
		{"consent_required", "AADSTS65004: declined", oauth.ErrDenied, "declined"},
		{"consent_required", "AADSTS65001: no consent", oauth.ErrAdminConsent, "admin"},
		{"admin_policy_enforced", "", oauth.ErrAdminConsent, "admin"},
		{"unauthorized_client", "AADSTS700016: not found", oauth.ErrClientUnknown, "register it again"},
		{"access_denied", "AADSTS50105: unassigned", nil, "does not let this account"},
		{"invalid_scope", "", nil, "scopes"},
		{"temporarily_unavailable", "", nil, "Try again later"},
	} {
		_, err := oauth.CheckCallback(oauth.Provider{}, url.Values{"error": {c.code}, "error_description": {c.description}, "code": {"xyzzy"}})
		require.ErrorContains(t, err, c.says)
		assert.Equal(t, c.outcome, outcomeOf(err), "%v", err)
	}
}
