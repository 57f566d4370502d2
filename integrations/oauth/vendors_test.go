package oauth_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
	"errand/integrations/oauth/oauthfake"
)

func TestResourceCanBeLeftOut(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{RefuseResource: true})
	_, err := in.trySignIn("ana", newRequest())
	require.ErrorContains(t, err, "can leave it out")

	in.quirks.NoResource = true
	require.NoError(t, in.call(in.refresh(in.signIn("ana")), "find"))
	assert.Len(t, issuer.TokenRequests(), 2)
	assert.True(t, in.known())
}

func TestEntraNeedsNoSettings(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{Like: oauthfake.Entra, Apps: []oauthfake.App{enteredApp}})
	request := newRequest()
	request.ChooseAccount = true
	token, err := in.trySignIn("ana", request)
	require.NoError(t, err)
	assert.Equal(t, "ana@example.com", token.Identity.Email)
	require.NoError(t, in.call(in.refresh(token), "find"))

	issuer.RequireAdminConsent(true)
	_, err = in.trySignIn("ben", newRequest())
	require.ErrorIs(t, err, oauth.ErrAdminConsent)
	_, err = in.tryRefresh(token)
	assert.ErrorIs(t, err, oauth.ErrAdminConsent)
}

func TestMissingConsentRightAfterSigningInIsAnAdmins(t *testing.T) {
	issuer, in := ready(t, oauthfake.Options{Like: oauthfake.Entra, Apps: []oauthfake.App{enteredApp}})
	issuer.RefuseNextToken(400, "invalid_grant", "AADSTS65001: not consented")
	_, err := in.trySignIn("ana", newRequest())
	assert.Equal(t, oauth.ErrAdminConsent, outcomeOf(err))
}

func TestGoogleStaysSignedIn(t *testing.T) {
	for name, tell := range map[string]func(*integration){
		"as a known vendor": func(in *integration) { in.provider.Vendor = oauth.Google },
		"by settings": func(in *integration) {
			in.quirks.AuthorizeParams = map[string]string{"access_type": "offline", "prompt": "consent"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			issuer, in := ready(t, oauthfake.Options{Like: oauthfake.Google, Apps: []oauthfake.App{enteredApp}})
			_, err := in.tryRefresh(in.signIn("ana"))
			require.ErrorIs(t, err, oauth.ErrGrantEnded)

			tell(in)
			token := in.signIn("ana")
			for range 2 {
				issuer.ExpireAccessTokens()
				token = in.refresh(token)
				require.NoError(t, in.call(token, "find"))
			}
		})
	}
}

// Only the metadata is fetched, and that from loopback.
func TestVendorIsKnownByItsSignInPage(t *testing.T) {
	for address, vendor := range map[string]oauth.Vendor{
		"https://accounts.google.com/o/oauth2/v2/auth":                   oauth.Google,
		"https://login.microsoftonline.com/common/oauth2/v2.0/authorize": oauth.Entra,
		"https://accounts.google.com.example/auth":                       "",
	} {
		p, err := discover(t, site(t, map[string]page{aboutIssuer: issuerPage("HERE", `"authorization_endpoint":"`+address+`"`)}), oauth.Challenge{})
		require.NoError(t, err)
		assert.Equal(t, vendor, p.Vendor)
	}
}

func TestEntraAnswersForAnyTenant(t *testing.T) {
	origin := site(t, map[string]page{
		aboutServer:                  serverPage("HERE", "HERE/common/v2.0"),
		"/common/v2.0" + aboutOpenID: issuerPage("HERE/{tenantid}/v2.0", `"cloud_instance_name":"x"`, `"code_challenge_methods_supported":null`),
	})
	p, err := discover(t, origin, oauth.Challenge{})
	require.NoError(t, err)
	assert.Equal(t, origin+"/{tenantid}/v2.0", p.Issuer)
}

func TestWrittenDownVendorHasAllItsHabits(t *testing.T) {
	p := oauth.Provider{Issuer: "https://login.microsoftonline.com/{tenantid}/v2.0", AuthorizeURL: "https://login.microsoftonline.com/common/authorize", Resource: "r"}
	assert.NotContains(t, paramsOf(t, p, oauth.App{}, oauth.Quirks{}, newRequest()), "resource")
	_, err := oauth.CheckCallback(p, map[string][]string{"code": {"c"}, "iss": {"https://login.microsoftonline.com/t1/v2.0"}})
	assert.NoError(t, err)
}
