package teams

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/surface"
	"errand/bot/teams/teamsfake"
	"errand/integrations/egress"
	"errand/locales"
)

type object = map[string]any

func (n *office) deliver(token string, a teamsfake.Activity) int {
	a["text"] = "hello"
	body, _ := json.Marshal(a)
	status, _ := n.DeliverRaw(token, body)
	return status
}

func (n *office) signedBy(key teamsfake.Key) int {
	return n.deliver("Bearer "+key.Sign(n.Claims()), n.ana.Activity("message", n.ana.Channel, ""))
}

// bystander is a server that must get no request.
func bystander(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("a request went to %s", r.URL) }))
	t.Cleanup(server.Close)
	return server.URL
}

func TestEachCheckOfATokenRefusesByItself(t *testing.T) {
	n, elsewhere := newOffice(t), bystander(t)
	forSkype, unendorsed := teamsfake.NewKey("skype-1", "skype"), teamsfake.NewKey("bare-1")
	n.Publish(forSkype)
	n.Publish(unendorsed)
	with := func(name string, value any) string {
		claims := n.Claims()
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
		return "Bearer " + teamsfake.TeamsKey.Sign(claims)
	}
	by := func(method jwt.SigningMethod, key any) string {
		token := jwt.NewWithClaims(method, n.Claims())
		token.Header["kid"] = teamsfake.TeamsKey.ID
		signed, err := token.SignedString(key)
		require.NoError(t, err)
		return "Bearer " + signed
	}
	in := func(d time.Duration) int64 { return time.Now().Add(d).Unix() }
	good, other := with("extra", 1), with("extra", 2)
	const otherTenant = "00000000-0000-4000-8000-00000000beef"

	for name, c := range map[string]struct {
		token  string
		change object
		status int
	}{
		"no token":             {"", nil, 401},
		"another scheme":       {strings.Replace(good, "Bearer", "Basic", 1), nil, 401},
		"no JWT":               {"Bearer a.b.c", nil, 401},
		"another's signature":  {good[:strings.LastIndex(good, ".")] + other[strings.LastIndex(other, "."):], nil, 401},
		"a key's name, forged": {"Bearer " + teamsfake.NewKey(teamsfake.TeamsKey.ID, "msteams").Sign(n.Claims()), nil, 401},
		"an unknown key":       {"Bearer " + teamsfake.NewKey("mine", "msteams").Sign(n.Claims()), nil, 401},
		"unsigned":             {by(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType), nil, 401},
		"a shared secret":      {by(jwt.SigningMethodHS256, []byte(teamsfake.Secret)), nil, 401},
		"Entra's issuer":       {with("iss", "https://login.microsoftonline.com/"+teamsfake.TenantID+"/v2.0"), nil, 401},
		"no issuer":            {with("iss", nil), nil, 401},
		"another audience":     {with("aud", otherTenant), nil, 401},
		"no audience":          {with("aud", nil), nil, 401},
		"expired":              {with("exp", in(-6*time.Minute)), nil, 401},
		"no expiry":            {with("exp", nil), nil, 401},
		"not yet valid":        {with("nbf", in(time.Hour)), nil, 401},

		"endorsed for Skype":      {"Bearer " + forSkype.Sign(n.Claims()), nil, 403},
		"endorsed for nothing":    {"Bearer " + unendorsed.Sign(n.Claims()), nil, 403},
		"another channel":         {good, object{"channelId": "skype"}, 403},
		"another service URL":     {good, object{"serviceUrl": elsewhere}, 403},
		"a longer service URL":    {good, object{"serviceUrl": n.ServiceURL + "x"}, 403},
		"no claim of a URL":       {with("serviceurl", nil), nil, 403},
		"no service URL anywhere": {with("serviceurl", nil), object{"serviceUrl": ""}, 403},
		"another tenant":          {good, object{"channelData": object{"tenant": object{"id": otherTenant}}}, 403},
		"no tenant":               {good, object{"channelData": nil, "conversation": object{"id": "a:1", "conversationType": "personal"}}, 403},
	} {
		a := n.ana.Activity("message", n.ana.Channel, "")
		maps.Copy(a, c.change)
		assert.Equal(t, c.status, n.deliver(c.token, a), name)
	}
	assert.Empty(t, n.heard())
	_, err := n.app.Send(t.Context(), surface.Address{User: n.ana.ID}, "", says("hello"))
	assert.ErrorIs(t, err, unheard, "no refused activity has left an address")
	assert.Zero(t, n.count(teamsfake.Token))

	for name, token := range map[string]string{
		"good": good, "a clock that is behind": with("exp", in(-time.Minute)), "a clock that is ahead": with("nbf", in(time.Minute)),
		"case and slash": with("serviceurl", strings.ToUpper(strings.TrimSuffix(n.ServiceURL, "/"))),
	} {
		assert.Equal(t, http.StatusOK, n.deliver(token, n.ana.Activity("message", n.ana.Channel, "")), name)
	}
	assert.Len(t, n.heard(), 4)
}

func TestAServiceURLThatIsVouchedForStillObeysTheEgressRules(t *testing.T) {
	n := newOffice(t)
	claims, a := n.Claims(), n.ana.Activity("message", n.ana.Channel, "")
	claims["serviceurl"] = bystander(t)
	a["serviceUrl"] = claims["serviceurl"]
	require.Equal(t, http.StatusOK, n.deliver("Bearer "+teamsfake.TeamsKey.Sign(claims), a))
	_, err := n.app.Send(t.Context(), n.last().At, "", says("hello"))
	assert.ErrorIs(t, err, egress.ErrRefused)
	assert.ErrorIs(t, n.app.Health(), egress.ErrRefused)
}

func TestKeysAreFollowedWithoutLettingStrangersCauseRequests(t *testing.T) {
	n := newOffice(t)
	n.Refuse(teamsfake.Keys, http.StatusInternalServerError, "", "")
	assert.Equal(t, http.StatusServiceUnavailable, n.signedBy(teamsfake.TeamsKey))
	assert.Equal(t, "teams.no_keys", locales.Of(n.app.Health()).ID)
	n.app.keys.failedAt = time.Time{}
	assert.Equal(t, http.StatusOK, n.signedBy(teamsfake.TeamsKey))
	require.NoError(t, n.app.Health())

	next, stranger := teamsfake.NewKey("teams-2", "msteams"), teamsfake.NewKey("mine", "msteams")
	n.Publish(next)
	assert.Equal(t, http.StatusOK, n.signedBy(next))
	for range 5 {
		assert.Equal(t, http.StatusUnauthorized, n.signedBy(stranger))
	}
	assert.Equal(t, 3, n.count(teamsfake.Keys))

	n.app.keys.known.Load().at = time.Now().Add(-keysLife)
	n.Refuse(teamsfake.Keys, http.StatusInternalServerError, "", "")
	assert.Equal(t, http.StatusOK, n.signedBy(next), "old keys outlast an outage")
	assert.Equal(t, 4, n.count(teamsfake.Keys))
}

func TestEntrasRefusalsSayWhatToMend(t *testing.T) {
	n := newOffice(t)
	for want, bot := range map[string]Registration{
		"teams.bad_app":    {teamsfake.TenantID, teamsfake.TenantID, teamsfake.Secret},
		"teams.bad_tenant": {teamsfake.AppID, teamsfake.AppID, teamsfake.Secret},
		"teams.bad_secret": {teamsfake.AppID, teamsfake.TenantID, "wrong"},
	} {
		config := n.config
		config.Registration = bot
		err := New(config).Connect(t.Context())
		assert.ErrorIs(t, err, ErrRefused)
		assert.Equal(t, want, locales.Of(err).ID)
	}
	n.Refuse(teamsfake.Token, http.StatusServiceUnavailable, "", "")
	err := n.app.Connect(t.Context())
	assert.Equal(t, "teams.login_unreachable", locales.Of(err).ID)
	assert.NotErrorIs(t, err, ErrRefused)
}
