package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
)

const depotKey = "depot-key-0123456789"

const depotDocument = `
openapi: 3.0.3
info: {title: Depot, description: Parcels and where they are.}
servers: [{url: /v1}]
security: [{key: []}, {app: [parcels]}]
paths:
  /parcels:
    get:
      operationId: listParcels
      summary: List parcels
      tags: [Parcels]
      parameters: [{name: state, in: query, description: "One of <these>,\nor none", schema: {type: array, items: {enum: [sent, lost]}}, explode: false}]
    post:
      operationId: sendParcel
      summary: Send a parcel
      tags: [Parcels]
      requestBody: {content: {application/json: {schema: {required: [to], properties: {to: {type: string, example: Bonn}}}}}}
    trace: {}
  /parcels/{id}:
    get: {operationId: getParcel, summary: Show a parcel, tags: [Parcels], parameters: [{name: id, in: path, example: 7, schema: {type: integer}}]}
  /drivers:
    get: {operationId: listDrivers, summary: List drivers, tags: [Staff], deprecated: true}
    post: {operationId: hireDriver, tags: [Staff], requestBody: {$ref: "#/gone"}}
  /vans:
    get: {operationId: listVans, summary: List vans, tags: [Fleet]}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Api-Key, description: Make one under Settings.}
    app: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token}}}
`

// startDepot serves a document behind Swagger UI, and below /v1 an API that says what it was sent.
func startDepot(t *testing.T, o *harness.Office, document string) string {
	routes := http.NewServeMux()
	serve := func(path, text string) {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
	}
	serve("/docs", `<div id="swagger-ui"></div><script>SwaggerUIBundle({url: "/v1/openapi.yaml"})</script>`)
	serve("/v1/openapi.yaml", document)
	serve("POST /login", `{"session": "`+depotKey+`"}`)
	routes.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != depotKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"got": %q}`, strings.Join(strings.Fields(fmt.Sprint(r.Method, " ", r.URL, " ", string(body), " ", r.Header.Get("X-Caller"))), " "))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	o.Allow(server.URL)
	return server.URL
}

func toolsOf(o *harness.Office, integration string) []string {
	return o.Column("SELECT name FROM endpoints WHERE integration_id IN (SELECT id FROM integrations WHERE name = $1) ORDER BY name", integration)
}

func TestFromASwaggerPageToAnAnswerInChat(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	depot := startDepot(t, o, depotDocument)
	browser := chromiumOf(t, o.Open(), "olga@example.com")
	browser.Open(o.URL + "/integrations")
	browser.Press("Add a REST API")
	browser.Type("address", depot+"/docs")
	browser.Look("api-document")
	browser.Press("Next")

	assert.Contains(t, browser.Await("5 of 5 chosen"), "2 operations can't be used")
	browser.Click("Staff")
	browser.Await("4 of 5 chosen")
	browser.Look("api-operations")
	browser.Until(`document.querySelector("[data-filter]").focus(), "ready"`)
	browser.Keys("get vans")
	browser.Click("Clear all shown")
	browser.Await("3 of 5 chosen")
	browser.Replace("url", depot) // without the base path
	browser.Press("Next")

	browser.Await("Make one under Settings.")
	browser.Look("api-sign-in")
	browser.Choose("Sign-in", "token+login")
	browser.Look("api-sign-in-login")
	browser.Choose("Sign-in", "oauth")
	browser.Look("api-sign-in-oauth")
	browser.Choose("Sign-in", "token")
	browser.Press("Next")
	browser.Type("secret", depotKey)
	browser.Press("Connect")
	browser.Look("api-account")
	browser.Press("Finish")
	assert.Equal(t, []string{"get_parcel", "list_parcels", "send_parcel"}, toolsOf(o, "depot"))

	browser.Press("General")
	browser.Look("api-general")
	browser.Press("Tools")
	browser.Look("api-tools")
	browser.Open(browser.Until(`[...document.links].find((link) => link.text === "Show a parcel").href`))
	browser.Click("Add a parameter")
	browser.Keys("verbose")
	browser.Click("Add a header")
	browser.Keys("X-Caller")
	browser.Until(`(select => (select.value = "email", select.dispatchEvent(new Event("change", {bubbles: true})), "chosen"))(document.activeElement.closest("li").querySelector("select"))`)
	browser.Look("api-endpoint")
	browser.Press("Save")

	browser.Press("Test")
	browser.Press("Run the test")
	browser.Await("Use the base address " + depot + "/v1")
	browser.Look("api-test-failed")
	browser.Press("Apply")
	browser.Await("The test passed.")

	browser.Open(o.URL + "/chat")
	write(browser, `use depot_get_parcel {"id": 7, "verbose": "yes"}`)
	browser.Await("GET /v1/parcels/7?verbose=yes olga@example.com")

	newer := filepath.Join(t.TempDir(), "depot.yaml")
	require.NoError(t, os.WriteFile(newer, []byte(strings.NewReplacer("Show a parcel", "Track a parcel", "    post:\n      operationId: sendParcel", "    put:\n      operationId: replaceParcels").Replace(depotDocument)), 0o600))
	browser.Open(pageOf(o, "depot", "tools"))
	browser.Press("Import from OpenAPI")
	browser.Click("In a file")
	browser.Upload("files", newer)
	browser.Look("api-import")
	browser.Press("Next")
	assert.Contains(t, browser.Await("Follows the document: description, title"), "Keeps your edit: headers, parameters.verbose")
	browser.Click("Show the definition")
	browser.Click("List vans")
	browser.Look("api-differences")
	browser.Press("Import")
	browser.Press("Make the change")
	browser.Await("1 added, 1 changed, 1 removed")
	assert.Equal(t, []string{"get_parcel", "list_parcels", "list_vans"}, toolsOf(o, "depot"))
	assert.Empty(t, o.Column("SELECT id FROM imports"))
	browser.Open(o.URL + "/add/curl")
	browser.Look("api-curl")
}

func TestAddingAndEditingARESTAPI(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	depot := startDepot(t, o, depotDocument)
	olga := o.Open("people: [{email: cleo@example.com, role: builder}]").BrowserOf("olga@example.com")
	call := func(tool, arguments string) string {
		return o.Run("call", "--as", "olga@example.com", "--yes", tool, arguments)
	}

	o.Case(t, "a pasted document without a server", func(t *testing.T) {
		wizard := olga.Open(o.URL + "/add/api")
		assert.Contains(t, wizard.Press("Next", "via", "paste", "text", "a: b: c").Text, "Check line 1")
		choice := wizard.Press("Next", "via", "paste", "text", depotDocument)
		assert.Contains(t, choice.Text, "like https://api.example.com/v1")
		assert.Equal(t, http.StatusNotFound, o.BrowserOf("cleo@example.com").Open(choice.URL).Status)
		address, form := choice.Form("Next")
		form.Del("operation")
		assert.Contains(t, olga.Post(address, form).Text, "Choose at least one")

		signIn := choice.Press("Next", "url", depot+"/v1").Press("Back").Press("Next", "url", depot+"/v1", "title", "Pasted")
		assert.Contains(t, signIn.Press("Next", "auth", "login").Text, "Fill this in")
		signIn.Press("Next", "auth", "login", "login_url", depot+"/login", "login_token", "session", "login_header", "X-Api-Key").
			Press("Connect", "username", "olga", "secret", "a-long-password").Press("Finish")
		assert.Contains(t, call("pasted_list_parcels", `{"state": ["sent", "lost"]}`), "GET /v1/parcels?state=sent,lost")
		assert.Equal(t, []string{"helpdesk", "pasted"}, integrationNames(o))

		before := o.Run("export")
		olga.Open(pageOf(o, "pasted", "general")).Press("Save and check")
		for _, tool := range toolsOf(o, "pasted") {
			assert.Equal(t, http.StatusOK, olga.Open(pageOf(o, "pasted", "endpoint?tool="+tool)).Press("Save").Status)
		}
		assert.Equal(t, before, o.Run("export"))
		assert.NotContains(t, o.Run("audit", "list", "--json"), "endpoint.changed", "a form that is saved as it came changes nothing")
		assert.Contains(t, olga.Open(pageOf(o, "pasted", "import")).Press("Next", "via", "paste", "text", depotDocument).Text, "nothing new")
	})

	o.Case(t, "a builder reads no private address", func(t *testing.T) {
		refused := o.BrowserOf("cleo@example.com").Open(o.URL+"/add/api").Press("Next", "address", depot+"/docs")
		assert.Equal(t, http.StatusUnprocessableEntity, refused.Status)
		assert.Contains(t, refused.Text, "admin")
	})

	o.Case(t, "from curl", func(t *testing.T) {
		command := fmt.Sprintf(`curl %s/v1/parcels/7 -H 'X-Api-Key: %s'`, depot, depotKey)
		olga.Open(o.URL+"/add/curl").Press("Next", "title", "Curled", "command", command).Press("Finish")
		assert.Contains(t, call("curled_get_parcels_by_parcel_id", `{"parcel_id": "8"}`), "GET /v1/parcels/8")

		second := olga.Open(pageOf(o, "curled", "endpoint")).Press("Add it", "command", command+` --json '{"note": "fragile"}' -H 'X-Session-Secret: hush-hush-hush'`)
		assert.Contains(t, second.Text, "The command's key was left out")
		assert.NotRegexp(t, depotKey+"|hush", second.Body+o.Run("export")+o.Run("audit", "list", "--json"))
		second.Press("Save", "name", "add_note")
		assert.Contains(t, call("curled_add_note", `{"parcel_id": "8", "note": "wet"}`), `POST /v1/parcels/8 {\"note\":\"wet\"}`)
	})

	o.Case(t, "by hand", func(t *testing.T) {
		editor := olga.Open(o.URL+"/add/base").Press("Next", "title", "Handmade", "url", depot+"/v1").Press("Next")
		refused := editor.Press("Save", "name", "find", "method", "POST", "path", "/search", "class", "false", "p.0.name", "text", "p.0.required", "yes",
			"body_type", "json", "body", `{"query": {txet}}`, "auth", "token", "header", "X-Api-Key", "prefix", "", "credentials", "own", "secret", depotKey)
		assert.Contains(t, refused.Text, "The template uses “txet”")
		assert.NotContains(t, refused.Body, depotKey)
		saved := refused.Press("Save", "body", `{"query": {text}}`, "secret", depotKey)
		assert.Contains(t, o.Run("call", "--as", "olga@example.com", "handmade_find", `{"text": "a"}`), `POST /v1/search {\"query\":\"a\"}`)

		later := saved.Press("Save", "description", "Finds parcels.")
		assert.Equal(t, http.StatusConflict, saved.Press("Save", "description", "Stale.").Status)
		assert.Contains(t, call("handmade_find", `{"text": "b"}`), "POST /v1/search", "the secret is kept")
		later.Press("Delete this tool").Press("Delete this tool")
		assert.Empty(t, toolsOf(o, "handmade"))
	})
}
