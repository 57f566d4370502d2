package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/oauth/oauthfake"
)

func TestAccountsThroughTheAPI(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		olga, ana, cleo := o.Open().ClientOf("olga@example.com"), o.ClientOf("ana@example.com"), o.ClientOf("cleo@example.com")
		const add, teamKey = "POST /integrations/helpdesk/accounts", `{"name": "team", "secret": "` + harness.TeamKey + `"}`
		usedBy := func(email string) string {
			o.Run("call", "--as", email, "helpdesk_get_ticket", `{"id": "1"}`)
			return lastKey(o)
		}
		assert.JSONEq(t, `["connect.key_refused", "body.secret"]`, ana.Do(add, `{"secret": "wrong"}`).Get("[code,errors.0.location]"))
		assert.Equal(t, http.StatusForbidden, ana.Do(add, `{"company": true, "secret": "x"}`).Status)
		added := ana.Must(add, teamKey)
		assert.JSONEq(t, `["team", "well", false, true]`, added.Get("[name,state.mood,default,kept]"))
		account := " /accounts/" + added.Get("id")
		ana.Must("POST" + account + "/default")
		assert.Equal(t, harness.TeamKey, usedBy("ana@example.com"))
		assert.Equal(t, added.Get("id"), ana.Must("PUT"+account+"/key", `{"secret": "`+harness.BenKey+`"}`).Get("id"))

		assert.Equal(t, "body.tools", ana.Do("POST"+account+"/shares", `{"who": "cleo@example.com", "tools": ["get_tickte"]}`).Get("errors.0.location"))
		assert.Equal(t, "body.until", ana.Do("POST"+account+"/shares", `{"who": "cleo@example.com", "until": "2001-01-01"}`).Get("errors.0.location"))
		const loan = `{"who": "cleo@example.com", "until": "2099-01-01T00:00:00Z", "tools": ["get_ticket"]}`
		ana.Must("POST"+account+"/shares", loan)
		assert.JSONEq(t, loan, ana.Must("GET"+account+"/shares").Get("items.0"))
		assert.Equal(t, harness.BenKey, usedBy("cleo@example.com"))
		for _, keepersOnly := range [][2]string{{"DELETE" + account}, {"GET" + account + "/history"}, {"PUT" + account + "/key", `{"secret": "x"}`}, {"POST" + account + "/link"}, {"POST" + account + "/hand-over", `{"to": "company"}`}} {
			assert.Equal(t, http.StatusForbidden, cleo.Do(keepersOnly[0], keepersOnly[1]).Status, keepersOnly[0])
		}
		ana.Must("DELETE" + account + "/shares/cleo@example.com")
		assert.Equal(t, http.StatusNotFound, cleo.Do("GET"+account).Status)

		assertAsksFirst(t, ana, "POST"+account+"/hand-over", `{"to": "company"}`, "cannot take it back")
		history := olga.Must("GET" + account + "/history")
		assert.Equal(t, "account.handed_over", history.Get("items.0.event"))
		assert.NotRegexp(t, harness.TeamKey+"|"+harness.BenKey, history.Body+added.Body+o.Log())
		olga.Must("DELETE" + account)
		assert.Equal(t, "[]", olga.Must("GET /integrations/helpdesk/accounts").Get("items"))
	}, "ERRAND_RATE_LIMIT=0")
}

func TestALinkFromTheAPIConnectsAnAccountAndSignsNobodyIn(t *testing.T) {
	t.Parallel()
	c := newCampus(t, harness.New(t), oauthfake.Options{}, calendarGuard)
	olga := c.Open().ClientOf("olga@example.com")
	added := olga.Must("POST /integrations", `{"title": "Calendar", "url": "`+c.calendar.URL+`"}`)
	assert.JSONEq(t, `["oauth", true, "link"]`, added.Get("[setup.auth.type,setup.app.ready,connect]"))
	assert.Equal(t, "api.needs_link", olga.Do("POST /integrations/calendar/accounts", `{"secret": "x"}`).Get("code"))
	signIn := func(browser *harness.Browser) string {
		authorize := browser.Open(olga.Must("POST /integrations/calendar/accounts/link").Get("url")).Press(toProvider).Away
		return browser.Open(c.issuer.Approve(authorize, "somebody").String()).Text
	}

	stranger := c.NewBrowser()
	assert.Regexp(t, sixDigits, signIn(stranger))
	assert.Equal(t, http.StatusUnauthorized, stranger.Open(c.URL+"/people").Status)
	assert.Equal(t, "[]", olga.Must("GET /accounts").Get("items"))
	assert.Contains(t, signIn(c.BrowserOf("olga@example.com")), "is connected")

	assertAsksFirst(t, olga, "POST /integrations/calendar/app/register", "", "1 account")
	entered := olga.Must("PUT /integrations/calendar/app?confirm=true", `{"client_id": "ours", "client_secret": "app-secret-1", "scopes": ["read"]}`)
	assert.JSONEq(t, `["ours", ["read"]]`, entered.Get("setup.app.[client_id,scopes]"))
	assert.NotContains(t, entered.Body, "app-secret-1")
}
