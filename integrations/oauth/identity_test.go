package oauth_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/oauth"
)

func TestWhoSignedIn(t *testing.T) {
	const ours = `"iss":"` + issuerName + `","aud":["app"],`
	ana := oauth.Identity{Subject: "1", Email: "ana@example.com"}
	verified := oauth.Identity{Subject: "1", Email: ana.Email, EmailVerified: true}
	for name, c := range map[string]struct {
		idToken, userInfo string
		want              oauth.Identity
	}{
		"nobody tells":          {},
		"a quoted truth":        {idToken: ours + `"sub":"1","email":"ana@example.com","email_verified":"true"`, want: verified},
		"Entra's verification":  {idToken: ours + `"sub":"1","email":"ana@example.com","xms_edov":true`, want: verified},
		"a user name":           {idToken: ours + `"sub":"1","preferred_username":"ana@example.com","name":"A\nna","email_verified":true`, want: oauth.Identity{Subject: "1", Email: ana.Email, Name: "A na"}},
		"an email that changed": {idToken: ours + `"sub":"1","email":"ana@example.com\n","email_verified":true`, want: ana},
		"a claim of odd type":   {idToken: ours + `"sub":"1","email":"ana@example.com","name":{"given":"Ana"}`, want: ana},
		"for another app":       {idToken: `"iss":"` + issuerName + `","aud":"other","sub":"1"`},
		"from another issuer":   {idToken: `"iss":"https://other.example","aud":"app","sub":"1"`},
		"only userinfo":         {userInfo: `"sub":"1","email":"ana@example.com"`, want: ana},
		"a thin ID token":       {ours + `"sub":"1"`, `"sub":"1","email":"ana@example.com"`, ana},
		"userinfo on another":   {ours + `"sub":"1"`, `"sub":"2","email":"ben@example.com"`, oauth.Identity{Subject: "1"}},
		"an unprintable id":     {userInfo: `"sub":"1\u0000","email":"ana@example.com"`},
	} {
		idToken := "h." + base64.RawURLEncoding.EncodeToString([]byte("{"+c.idToken+"}")) + ".s"
		in := scripted(t, map[string]page{"/token": document(`{"access_token":"a","id_token":"` + idToken + `"}`), "/me": document("{" + c.userInfo + "}")})
		token, err := in.client.Exchange(t.Context(), in.provider, in.app, in.self, in.quirks, newRequest(), "code")
		require.NoError(t, err, name)
		assert.Equal(t, c.want, token.Identity, name)
	}
}
