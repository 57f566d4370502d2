package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/admin/sso"
	"errand/admin/sso/ssofake"
	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func TestSettingsThroughTheAPI(t *testing.T) {
	t.Parallel()
	o := harness.New(t, append([]string{harness.NoModel, "ERRAND_URL="}, noSlack...)...)
	provider := ssofake.Start(t, sso.Other, o.URL)
	o.Allow(o.Model.URL)
	o.Allow(provider.Address)
	olga, cleo := o.Open().ClientOf("olga@example.com"), o.ClientOf("cleo@example.com")

	olga.Must("PATCH /settings", `{"name": "Acme", "reminder_days": [0, 3], "only_groups": ["support"]}`)
	assert.JSONEq(t, `["Acme", "Europe/Berlin", [0, 3], ["support"]]`, olga.Must("PATCH /settings", `{"timezone": "Europe/Berlin"}`).Get("[name,timezone,reminder_days,only_groups]"))
	assert.Equal(t, http.StatusUnauthorized, cleo.Do("GET /me").Status)
	olga.Must("PATCH /settings", `{"only_groups": []}`)
	cleo.Must("GET /me")

	link := olga.Must("POST /settings/address/check", `{"address": "`+o.URL+`"}`).Get("url")
	assert.Equal(t, "false", olga.Must("GET /settings/address").Get("checked"))
	visitor := o.NewBrowser()
	visitor.Open(link)
	assert.JSONEq(t, `["`+o.URL+`", true]`, olga.Must("GET /settings/address").Get("[url,checked]"))
	assert.Equal(t, http.StatusUnauthorized, visitor.Open(o.URL+"/settings").Status)

	for _, service := range []struct{ path, form, secret, field, state, shown string }{
		{"model", fmt.Sprintf(`{"provider": %q, "model": %q, "url": %q, "key": "SECRET"}`, llmfake.Anthropic, llmfake.Model, o.Model.URL), llmfake.Key, "key", "model", llmfake.Model},
		{"slack", `{"bot_token": "SECRET", "signing_secret": "` + slackfake.SigningSecret + `"}`, slackfake.BotToken, "bot_token", "team", slackfake.TeamName},
		{"sign-in", fmt.Sprintf(`{"vendor": "other", "issuer": %q, "client_id": %q, "secret": "SECRET"}`, provider.Issuer, provider.Settings().ClientID), ssofake.Secret, "secret", "issuer", provider.Issuer},
	} {
		address := " /settings/" + service.path
		assert.Equal(t, "body."+service.field, olga.Do("PUT"+address, strings.Replace(service.form, "SECRET", "xoxb-wrong", 1)).Get("errors.0.location"))
		saved := olga.Must("PUT"+address, strings.Replace(service.form, "SECRET", service.secret, 1))
		assert.Equal(t, service.shown, saved.Get(service.state))
		assert.NotContains(t, saved.Body, service.secret)
		if service.path == "model" {
			olga.Must("POST /settings/model/test")
		}
		olga.Must("DELETE" + address)
		assert.Empty(t, olga.Must("GET"+address).Get(service.state))
	}
}

func TestTheAuditThroughTheAPI(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	o.Run("call", "--as", "ana@example.com", "helpdesk_add_comment", `{"id": "OPS-7"}`)
	o.Run("call", "--as", "ben@example.com", "helpdesk_get_ticket", `{"id": "OPS-8"}`)
	olga, ana := o.ClientOf("olga@example.com"), o.ClientOf("ana@example.com", "--scopes", "read")

	calls := olga.Must("GET /audit?integration=helpdesk&outcome=done&q=call.")
	assert.Equal(t, `["OPS-8","OPS-7"]`, calls.Get("items.#.arguments.id"))
	assert.Equal(t, `["call.started","call.finished"]`, ana.Must("GET /audit/"+calls.Get("items.1.id")).Get("items.#.event"))
	assert.Equal(t, "[]", olga.Must("GET /audit?until=2001-01-01T00:00:00Z").Get("items"))
	assert.NotContains(t, ana.Must("GET /audit?person=ben@example.com").Body, "OPS-8")

	csv := ana.Must("GET /audit.csv?q=OPS")
	assert.Contains(t, csv.Header.Get("Content-Type"), "text/csv")
	assert.Equal(t, []int{2, 0}, []int{strings.Count(csv.Body, "OPS-7"), strings.Count(csv.Body, "OPS-8")})
	assert.JSONEq(t, `["audit.exported", "q=OPS"]`, ana.Must("GET /audit").Get("items.0.[event,detail]"))
	assert.Equal(t, "30", olga.Must("GET /usage").Get("items.#"))
}
