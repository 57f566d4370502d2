package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
)

// assertAsksFirst sends a change that has effects on other people, and then confirms it.
func assertAsksFirst(t *testing.T, client harness.Client, route, body, effect string) harness.Answer {
	t.Helper()
	own := "GET /audit?person=" + client.Must("GET /me").Get("email")
	before := client.Must(own).Get("items.0.id")
	asked := client.Do(route, body)
	require.Equal(t, http.StatusConflict, asked.Status, asked.Body)
	assert.Contains(t, asked.Get("effects"), effect)
	assert.Equal(t, before, client.Must(own).Get("items.0.id"), "nothing has changed yet")
	return client.Must(route+"?confirm=true", body)
}

func TestPeopleAndGroupsThroughTheAPI(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		olga, ana := o.Open().ClientOf("olga@example.com", "--name", "hr"), o.ClientOf("ana@example.com")
		assert.JSONEq(t, `["Ana", "de", ["support"]]`, ana.Must("PATCH /me", `{"language": "de-AT"}`).Get("[name,language,groups]"))
		assert.Equal(t, http.StatusUnprocessableEntity, ana.Do("PATCH /me", `{"role": "admin"}`).Status)

		added := olga.Must("POST /people", `{"email": "Dan@Example.com", "role": "builder", "groups": ["support"]}`)
		assert.Equal(t, http.StatusCreated, added.Status)
		assert.JSONEq(t, `["dan@example.com", "builder", true, ["support"]]`, added.Get("[email,role,active,groups]"))
		assert.Equal(t, "api/hr", olga.Must("GET /audit?q=person.created+dan@").Get("items.0.via"))
		assert.Equal(t, "people.exists", olga.Do("POST /people", `{"email": "ana@example.com", "role": "admin"}`).Get("code"))
		assert.Equal(t, "member", ana.Must("GET /me").Get("role"))
		assert.JSONEq(t, `["Dan", "builder", ["support"]]`, olga.Must("PATCH /people/"+added.Get("id"), `{"name": "Dan"}`).Get("[name,role,groups]"))
		assert.Equal(t, "[]", olga.Must("PATCH /people/dan@example.com", `{"groups": []}`).Get("groups"))
		assert.Equal(t, "people.last_admin", olga.Do("PATCH /people/olga@example.com", `{"role": "member"}`).Get("code"))

		olga.Must("POST /groups", `{"name": "R/D"}`)
		olga.Must("POST /groups/r%2Fd/members", `{"people": ["ben@example.com", "`+added.Get("id")+`"]}`)
		assert.Equal(t, "people.unknown", olga.Do("POST /groups/r%2Fd/members", `{"people": ["who@example.com"]}`).Get("code"))
		assert.Equal(t, "2", olga.Must("PATCH /groups/r%2Fd", `{"name": "lab"}`).Get("members"))
		olga.Must("DELETE /groups/lab/members/ben@example.com")
		assert.Equal(t, `["dan@example.com"]`, olga.Must("GET /groups/lab/members").Get("items.#.email"))
		olga.Must("DELETE /groups/lab")
		assert.Equal(t, `["support"]`, olga.Must("GET /groups").Get("items.#.name"))

		o.Ana.Asks("hello")
		assert.Equal(t, "1", olga.Must("GET /people/ana@example.com/identities").Get("items.#"))
		assert.Equal(t, `["helpdesk"]`, olga.Must("GET /people/ana@example.com/accounts").Get("items.#.integration"))
		assert.Equal(t, `["cli"]`, olga.Must("GET /people/ana@example.com/tokens").Get("items.#.name"))
		for route, identities := range map[string]string{"DELETE /people/%s/pending-links/%s": "0", "POST /people/%s/pending-links/%s/accept": "1"} {
			email := map[string]string{"0": "ben@example.com", "1": "dan@example.com"}[identities]
			o.Exec(`INSERT INTO pending_links (id, workspace_id, created_at, person_id, provider, external_id, title, name, guest, vouched, replaces, browser)
				SELECT 'link', workspace_id, created_at, id, 'oidc:test', email, 'Test', '', false, true, false, '' FROM people WHERE email = '` + email + `'`)
			assert.Equal(t, "link", olga.Must("GET /people/"+email+"/pending-links").Get("items.0.id"))
			assert.Equal(t, http.StatusNotFound, olga.Do(fmt.Sprintf(route, "ana@example.com", "link")).Status)
			olga.Must(fmt.Sprintf(route, email, "link"))
			assert.Equal(t, identities, olga.Must("GET /people/"+email+"/identities").Get("items.#"))
		}

		assertAsksFirst(t, olga, "PATCH /people/ana@example.com", `{"active": false}`, "stop")
		assert.Equal(t, http.StatusUnauthorized, ana.Do("GET /me").Status)
	})
}

func TestTheAPIsListsComeInPages(t *testing.T) {
	t.Parallel()
	var people []string
	for number := range 70 {
		people = append(people, fmt.Sprintf("{email: p%02d@example.com, groups: [g%02d]}", number, number))
	}
	o := harness.New(t).Open("people: [" + strings.Join(people, ", ") + "]")
	olga := o.ClientOf("olga@example.com")
	for list, total := range map[string]int{"/people?q=p": 74, "/groups?q=g": 70, "/audit?q=group.created": 71} {
		first := olga.Must("GET " + list)
		second := olga.Must("GET " + list + "&cursor=" + first.Get("next"))
		assert.Equal(t, []string{"50", fmt.Sprint(total - 50), ""}, []string{first.Get("items.#"), second.Get("items.#"), second.Get("next")}, list)
		assert.NotContains(t, first.Body, second.Get("items.0.id"))
	}
}

func TestAListThatChangesIsPagedWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	const rows = 55
	var people, integrations []string
	for number := range rows {
		people = append(people, fmt.Sprintf("{email: row%02d@example.com, groups: [row%02d]}", number, number))
		integrations = append(integrations, fmt.Sprintf("{name: row%02d, enabled: false, url: 'http://127.0.0.1:1'}", number))
	}
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		olga := o.Open("people: ["+strings.Join(people, ", ")+"]", "integrations: ["+strings.Join(integrations, ", ")+"]").ClientOf("olga@example.com")
		for range rows {
			olga.Must("POST /messages", `{"text": "row"}`)
		}
		oldest := o.Column("SELECT id FROM chats ORDER BY created_at")[0]
		assert.Equal(t, "false", olga.Must("GET /conversations/"+oldest).Get("busy"))
		for list, change := range map[string]func(seen string){
			"/people":       func(string) { olga.Must("POST /people", `{"email": "a-row@example.com"}`) },
			"/groups":       func(seen string) { olga.Must("PATCH /groups/"+seen, `{"name": "z-row"}`) },
			"/integrations": func(seen string) { olga.Must("DELETE /integrations/" + seen) },
			"/conversations": func(seen string) {
				olga.Must("DELETE /conversations/" + seen)
				olga.Must("POST /messages", `{"text": "row", "conversation": "`+oldest+`"}`)
			},
		} {
			first := olga.Must("GET " + list + "?q=row")
			change(first.Get("items.0.id"))
			second := olga.Must("GET " + list + "?q=row&cursor=" + first.Get("next"))
			ids := regexp.MustCompile(`\w+`).FindAllString(first.Get("items.#.id")+second.Get("items.#.id"), -1)
			want := rows + strings.Count(second.Body, "a-row@")
			assert.Len(t, ids, want, list)
			assert.Len(t, slices.Compact(slices.Sorted(slices.Values(ids))), want, list)
		}
	}, "ERRAND_RATE_LIMIT=0")
}
