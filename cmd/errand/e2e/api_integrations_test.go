package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestAddingIntegrationsThroughTheAPI(t *testing.T) {
	t.Parallel()
	o := harness.New(t, "ERRAND_RATE_LIMIT=0")
	open, unlisted := o.AddServer(mcpfake.Options{Tools: harness.DeskTools()}), mcpfake.Start(t, mcpfake.Options{})
	withTemplate(t, o, o.Desk.URL)
	o.Open("people: [{email: bea@example.com, role: builder}]")
	olga, bea, ana := o.ClientOf("olga@example.com"), o.ClientOf("bea@example.com"), o.ClientOf("ana@example.com")
	const outline = "[name,enabled,setup.auth.type,setup.check.state]"

	assert.JSONEq(t, `["wiki", true, "none", "working"]`, olga.Must("POST /integrations", `{"title": "Wiki", "url": "`+open.URL+`", "parameters": [{"name": "X-Api-Key", "in": "header", "value": "wiki-secret-1"}]}`).Get(outline))
	assert.JSONEq(t, `["keyed", true, "token", "unproven"]`, olga.Must("POST /integrations", `{"title": "Keyed", "url": "`+o.Desk.URL+`"}`).Get(outline))

	ana.Must("POST /templates/desk/requests")
	assert.JSONEq(t, `[true]`, ana.Must("GET /templates?q=service+desk").Get(`items.#(id="desk").[requested,guide]`))
	assert.Equal(t, "desk", olga.Must("GET /attention").Get(`items.#(kind="requested").subject`))
	assert.Equal(t, "body.settings.site", olga.Do("POST /integrations", `{"template": "desk"}`).Get("errors.0.location"))
	assert.Equal(t, "service-desk", olga.Must("POST /integrations", `{"template": "desk", "settings": {"site": "acme"}}`).Get("name"))
	assert.Empty(t, olga.Must("GET /attention").Get(`items.#(kind="requested")`))

	paste := func(key string) harness.Answer {
		return olga.Do("POST /integrations", `{"json": `+strconv.Quote(fmt.Sprintf(`{"mcpServers": {"pasted": {"url": %q, "headers": {"Authorization": "Bearer %s"}}}}`, o.Desk.URL, key))+`}`)
	}
	assert.Equal(t, "connect.key_refused", paste("wrong-key-123456").Get("code"))
	pasted := paste(harness.TeamKey)
	assert.JSONEq(t, `["pasted", true, "token", "working"]`, pasted.Get(outline))
	assert.Equal(t, "olga@example.com", olga.Must("GET /accounts/"+pasted.Get("account_id")).Get("owner.email"))

	assert.Equal(t, "api.one_origin", olga.Do("POST /integrations", `{"json": "{}", "url": "`+open.URL+`"}`).Get("code"))
	assert.Contains(t, olga.Do("POST /integrations", `{"url": "`+unlisted.URL+`"}`).Get("detail"), "ERRAND_EGRESS_ALLOW")
	assert.Equal(t, http.StatusUnprocessableEntity, bea.Do("POST /integrations", `{"url": "`+open.URL+`"}`).Status, "a private address takes an admin")
	assert.Equal(t, http.StatusForbidden, bea.Do("POST /integrations", `{"command": ["true"]}`).Status)
	assert.Equal(t, "body.command", olga.Do("POST /integrations", `{"command": ["true"]}`).Get("errors.0.location"), "the operator has allowed none")
	assert.ElementsMatch(t, []string{"helpdesk", "wiki", "keyed", "service-desk", "pasted"}, o.Column("SELECT name FROM integrations"))
	assert.NotRegexp(t, "wiki-secret-1|"+harness.TeamKey, olga.Must("GET /integrations").Body+olga.Must("GET /audit.csv").Body)

	callWiki := func() mcpfake.Call {
		o.Run("call", "--as", "olga@example.com", "wiki_get_ticket", `{"id": "1"}`)
		return open.Calls()[len(open.Calls())-1]
	}
	assert.Equal(t, "wiki-secret-1", callWiki().Header.Get("X-Api-Key"))
	assert.NotContains(t, olga.Must("PATCH /integrations/wiki/parameters/X-Api-Key", `{"value": "wiki-secret-2"}`).Body, "wiki-secret-2")
	assert.Equal(t, "acme", olga.Must("POST /integrations/wiki/parameters", `{"name": "site", "in": "query", "value": "acme"}`).Get("setup.parameters.1.value"))
	call := callWiki()
	assert.Equal(t, []string{"wiki-secret-2", "acme"}, []string{call.Header.Get("X-Api-Key"), call.Query.Get("site")})
	olga.Must("DELETE /integrations/wiki/parameters/site")
	assert.Empty(t, callWiki().Query)
	olga.Must("DELETE /integrations/wiki")
	assert.Equal(t, http.StatusNotFound, olga.Do("GET /integrations/wiki").Status)
}

func TestEditingAndSharingAnIntegrationThroughTheAPI(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		moved := o.AddServer(mcpfake.Options{Tools: harness.DeskTools(), Tokens: []string{harness.AnaKey}})
		o.Open("people: [{email: bea@example.com, role: builder}]")
		olga, bea, ana, cleo := o.ClientOf("olga@example.com"), o.ClientOf("bea@example.com"), o.ClientOf("ana@example.com"), o.ClientOf("cleo@example.com")
		assert.JSONEq(t, `["helpdesk", "well", "key", ["secret"]]`, ana.Must("GET /integrations").Get("items.0.[name,state.mood,connect,fields,setup]"))

		assert.Equal(t, "body.name", olga.Do("PATCH /integrations/helpdesk", `{"title": "Lost", "name": "No Good"}`).Get("errors.0.location"))
		changed := olga.Must("PATCH /integrations/helpdesk", `{"name": "desk", "notes": "Be brief.", "enabled": false, "owner": "bea@example.com"}`)
		assert.JSONEq(t, `["desk", "Helpdesk", "Be brief.", false]`, changed.Get("[name,title,setup.notes,enabled]"))
		assert.Equal(t, http.StatusNotFound, ana.Do("GET /integrations/desk").Status)
		bea.Must("PATCH /integrations/"+changed.Get("id"), `{"enabled": true}`)
		assert.Equal(t, "working", bea.Must("POST /integrations/desk/check").Get("setup.check.state"))
		for _, adminsOnly := range [][2]string{{"PATCH /integrations/desk", `{"assign_note": "Now."}`}, {"POST /integrations/desk/shares", `{"who": ["everyone"]}`}, {"POST /integrations/desk/shares?confirm=true", `{"who": ["cleo@example.com"], "assigned": true}`}} {
			assert.Equal(t, http.StatusForbidden, bea.Do(adminsOnly[0], adminsOnly[1]).Status, adminsOnly)
		}

		assertAsksFirst(t, olga, "POST /integrations/desk/shares", `{"who": ["cleo@example.com", "ana@example.com"], "assigned": true}`, "cleo@example.com")
		assert.Equal(t, "true", cleo.Must("GET /integrations/desk").Get("assigned"))
		assert.JSONEq(t, `[1, 2, "connected"]`, bea.Must("GET /integrations/desk/progress").Get("[connected,total,items.0.state]"))
		assert.Equal(t, "1", olga.Must("POST /integrations/desk/nudge").Get("people"))
		support := bea.Must("GET /integrations/desk/groups")
		assert.JSONEq(t, `["group:support", 2, 2]`, support.Get("items.0.[who,members,connected]"))
		assert.Equal(t, `["Ben"]`, bea.Must("GET /integrations/desk/people?group="+support.Get("items.0.id")).Get("items.#.person.name"))
		assert.Equal(t, http.StatusNotFound, bea.Do("GET /integrations/desk/people?group=everyone").Status)
		assert.ElementsMatch(t, []string{"bea@example.com", "cleo@example.com"},
			regexp.MustCompile(`\w+@[\w.]+`).FindAllString(cleo.Must("GET /integrations/desk/people").Get("items.#.person.email"), -1))
		olga.Must("DELETE /integrations/desk/shares/cleo@example.com")
		assert.Equal(t, `["ana@example.com","group:support","olga@example.com"]`, bea.Must("GET /integrations/desk/shares").Get("items.#.who"))
		assert.Equal(t, "[]", cleo.Must("GET /integrations").Get("items"))

		assertAsksFirst(t, olga, "PATCH /integrations/desk", `{"url": "`+moved.URL+`"}`, "2 accounts")
		paused := ana.Must("GET /accounts")
		assert.Equal(t, moved.URL, paused.Get("items.0.new_address"))
		account := "POST /accounts/" + paused.Get("items.0.id")
		assert.Equal(t, http.StatusUnprocessableEntity, ana.Do(account+"/confirm-address", `{"address": "`+o.Desk.URL+`"}`).Status)
		ana.Must(account+"/confirm-address", `{"address": "`+moved.URL+`"}`)
		assert.Equal(t, "true", ana.Must(account+"/test").Get("works"))

		o.Exec("UPDATE integrations SET unvetted = true")
		assert.JSONEq(t, `[false, "unused"]`, olga.Must("POST /integrations/desk/accept").Get("[vetted,state.mood]"))
		assert.Equal(t, "true", olga.Must("POST /integrations/desk/vet").Get("vetted"))
	}, "ERRAND_RATE_LIMIT=0")
}

func TestToolsThroughTheAPIWhereATokenOnlyTightens(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, "ERRAND_RATE_LIMIT=0")
	olga, ana := o.ClientOf("olga@example.com"), o.ClientOf("ana@example.com")
	const desk, own = " /integrations/helpdesk", " /integrations/helpdesk/own-permissions"
	inForce := func() string { return ana.Must("GET" + desk + "/tools").Get("items.#.[name,permission]") }
	assert.JSONEq(t, `[["add_comment","allow"], ["close_ticket","confirm"], ["get_ticket","allow"]]`, inForce())

	for range 2 { // the group clears the denial, and the same request sets it again
		ana.Must("PATCH"+own, `{"actions": "confirm", "tools": {"close_ticket": "deny"}}`)
	}
	for _, relaxing := range []string{`{"tools": {"close_ticket": "allow"}}`, `{"actions": "default"}`, `{"reads": "deny", "tools": {"add_comment": "allow"}}`} {
		assert.Equal(t, "rule.not_by_token", ana.Do("PATCH"+own, relaxing).Get("code"), relaxing)
	}
	assert.Equal(t, http.StatusForbidden, ana.Do("DELETE"+own).Status)
	assert.JSONEq(t, `[["add_comment","confirm"], ["close_ticket","deny"], ["get_ticket","allow"]]`, inForce())

	assert.JSONEq(t, `{"reads": "default", "actions": "deny", "tools": {"add_comment": "always-confirm"}}`, olga.Must("PATCH"+desk+"/permissions", `{"actions": "deny", "tools": {"add_comment": "always-confirm"}}`).Body)
	olga.Must("PUT /settings/rules/*_get_*", `{"permission": "confirm"}`)
	assert.Equal(t, "1", olga.Must("GET /settings/rules").Get("items.0.tools"))
	assert.JSONEq(t, `[["add_comment","always-confirm"], ["get_ticket","confirm"]]`, inForce())
	olga.Must("DELETE /settings/rules/*_get_*")
	assertAsksFirst(t, olga, "PATCH"+desk+"/tools/add_comment", `{"action": false}`, "Add comment")
	assert.JSONEq(t, `[false, true]`, ana.Must("GET"+desk+"/tools?q=comment").Get("items.0.[action,reclassified]"))

	tools := harness.DeskTools()
	tools[0].Description = "Shows more."
	o.Desk.SetTools(tools...)
	olga.Must("POST" + desk + "/check")
	pending := olga.Must("GET" + desk + "/pending-tools")
	assert.JSONEq(t, `[["Shows a ticket.", "Shows more."]]`, pending.Get("items.#.[before.description,after.description]"))
	assert.Equal(t, "catalog.changed_again", olga.Do("POST"+desk+"/pending-tools/get_ticket/accept", `{"digest": "another"}`).Get("code"))
	olga.Must("POST"+desk+"/pending-tools/get_ticket/accept", `{"digest": "`+pending.Get("items.0.digest")+`"}`)
	assert.JSONEq(t, `["Shows more.", "allow"]`, ana.Must("GET"+desk+"/tools?q=get").Get("items.0.[description,permission]"))
}

func TestAProgramAndItsResourcesThroughTheAPI(t *testing.T) {
	t.Parallel()
	command := peers.Command(t, "mcp-server-everything")
	olga := harness.Start(t, "ERRAND_PROGRAMS="+command[0]).ClientOf("olga@example.com")
	olga.Must("POST /integrations", fmt.Sprintf(`{"title": "All", "command": [%q, %q]}`, command[0], command[1]))
	assert.Contains(t, olga.Must("GET /integrations/all/resources").Get("items.0.uri"), "://")
	assert.NotEmpty(t, olga.Must("GET /integrations/all/prompts").Get("items.0.name"))

	olga.Must("PATCH /integrations/all/own-permissions", `{"reads": "confirm"}`)
	assert.Equal(t, "tools.list_failed", olga.Do("GET /integrations/all/resources").Get("code"), "a token confirms nothing")
}
