package openapi_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"errand/integrations/rest/openapi"
	"errand/locales"
)

const tiny = `{"openapi": "3.0.0", "info": {"title": "Café"}, "paths": {"/a": {"get": {}}}}`

// site stands in for the web, and notes what was asked for.
type site struct {
	files map[string]string
	asked []string
}

func (s *site) fetch(_ context.Context, address string, _ int) ([]byte, string, error) {
	s.asked = append(s.asked, address)
	text, ok := s.files[strings.TrimPrefix(address, "https://a.example")]
	if !ok {
		return nil, "", locales.E("openapi.status", "Address", address, "Status", 404)
	}
	return []byte(text), address, nil
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	asYAML := "# Orders\r\n---\r\nopenapi: 3.0\r\nx-shared: &shared {get: {summary: \"a\x07b\"}}\r\ninfo:\r\n  title: Café\r\npaths:\r\n  /a:\r\n    <<: *shared\r\n"
	for _, text := range []string{tiny, asYAML, "```json\n" + tiny + "\n```\n", "// Ours\n" + tiny, strings.ReplaceAll(asYAML, "  ", "\u00a0 ")} {
		for _, as := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), charmap.Windows1252} {
			saved, err := as.NewEncoder().String(text)
			require.NoError(t, err)
			d := read(t, saved)
			assert.Equal(t, "Café", d.Title)
			assert.Len(t, d.Operations, 1)
		}
	}
}

func TestWhatIsNoDocumentIsRefusedWithItsCause(t *testing.T) {
	bomb, merges := "openapi: 3.0.0\na0: &a0 [x, x]\n", "openapi: 3.0.0\na0: &a0 {x: 1}\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
	}
	for text, want := range map[string]string{
		" \n":                          "openapi.empty",
		"# nothing":                    "openapi.empty",
		tiny[:40]:                      "openapi.syntax",
		"a:\n\tc: d":                   "openapi.tabs",
		"a: b: c":                      "openapi.syntax",
		"Not found":                    "openapi.not_a_document",
		`{"swaggerVersion": "1.2"}`:    "openapi.version",
		`{"info": {}, "item": []}`:     "openapi.postman",
		"<html>Welcome</html>":         "openapi.web_page",
		`<div id="swagger-ui"></div>`:  "openapi.viewer",
		bomb:                           "openapi.alias_bomb",
		merges:                         "openapi.alias_bomb",
		"a: &a [*a]":                   "openapi.alias_bomb",
		strings.Repeat("[", 100_000):   "openapi.syntax",
		strings.Repeat("- a\n", 3<<20): "openapi.too_complex",
		strings.Repeat(" ", 64<<20+1):  "openapi.too_large",
	} {
		_, err := openapi.Read(t.Context(), openapi.Source{Text: []byte(text)})
		if assert.Error(t, err, "%.40s", text) {
			assert.Equal(t, want, locales.Of(err).ID, "%.40s", text)
		}
	}
}

func TestAPageLeadsToItsDocument(t *testing.T) {
	const script = `<div id="swagger-ui"></div><script src="./swagger-ui-bundle.js"></script><script src="./%s"></script>`
	for name, files := range map[string]map[string]string{
		"inline":      {"/docs/": `<script>SwaggerUIBundle({url: '/spec.json', oauth2RedirectUrl: "/back"})</script>`},
		"several":     {"/docs/": `<script>SwaggerUIBundle(JSON.parse('{"urls":[{"url":"..\/spec.json","name":"v1"}]}'))</script>`},
		"Redoc":       {"/docs/": `<redoc spec-url="/spec.json"></redoc>`},
		"initializer": {"/docs/": fmt.Sprintf(script, "swagger-initializer.js"), "/docs/swagger-initializer.js": `SwaggerUIBundle({ url: "../spec.json" })`},
		"embedded":    {"/docs/": fmt.Sprintf(script, "swagger-ui-init.js"), "/docs/swagger-ui-init.js": `var options = {"swaggerDoc": ` + tiny + `, "customOptions": {}};`},
		"configured": {
			"/docs/": fmt.Sprintf(script, "swagger-initializer.js"), "/config": `{"urls": [{"url": "/spec.json"}]}`,
			"/docs/swagger-initializer.js": `SwaggerUIBundle({ url: "https://petstore.swagger.io/v2/swagger.json", "configUrl" : "/config" })`,
		},
	} {
		files["/spec.json"] = tiny
		web := &site{files: files}
		d, err := openapi.Read(t.Context(), openapi.Source{Address: "https://a.example/docs/#/pets", Fetch: web.fetch})
		require.NoError(t, err, name)
		assert.Len(t, d.Operations, 1, name)
		for _, address := range web.asked {
			assert.NotRegexp(t, "petstore|bundle", address, name)
		}
	}

	web := &site{files: map[string]string{"/docs": `<redoc spec-url="/gone.json">`}}
	_, err := openapi.Read(t.Context(), openapi.Source{Address: "https://a.example/docs", Fetch: web.fetch})
	assert.ErrorContains(t, err, "https://a.example/gone.json answered with HTTP 404")
}

func TestOtherFilesComeOnlyThroughFetch(t *testing.T) {
	local := filepath.Join(t.TempDir(), "local.yaml")
	require.NoError(t, os.WriteFile(local, []byte("get: {}"), 0o600))
	web := &site{files: map[string]string{
		"/v1/api.yaml": `{openapi: 3.0.0, paths: {/a: {$ref: paths/a.yaml}, /b: {$ref: "file://` + local + `"}, /c: {$ref: gone.yaml}, /d: {$ref: gone.yaml}}, id: {type: integer}}`,
		"/v1/paths/a.yaml": `{get: {parameters: [{$ref: "#/shared/a~1b%20c"}], responses: {200: {$ref: unneeded.yaml}}},
			shared: {a/b c: {name: id, in: query, schema: {$ref: "../api.yaml#/id"}}}}`,
	}}
	d, err := openapi.Read(t.Context(), openapi.Source{Address: "https://a.example/v1/api.yaml", Fetch: web.fetch})
	require.NoError(t, err)
	expect(t, d, "GET /a", `{path: /a, parameters: [{name: id, in: query, type: integer}]}`)
	assert.Equal(t, map[string]string{"/b": "openapi.local_reference", "/c": "openapi.external_reference", "/d": "openapi.external_reference"}, reasons(d))
	assert.Equal(t, []string{"https://a.example/v1/api.yaml", "https://a.example/v1/paths/a.yaml", "https://a.example/v1/gone.yaml"}, web.asked)

	assert.Equal(t, map[string]string{"/a": "openapi.local_reference"}, reasons(read(t, `{openapi: 3.0.0, paths: {/a: {$ref: "`+local+`"}}}`)))
	_, err = openapi.Read(t.Context(), openapi.Source{Address: "file://" + local, Fetch: web.fetch})
	assert.Equal(t, "catalog.bad_url", locales.Of(err).ID)
}

func TestFetchingOverHTTP(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/docs", http.RedirectHandler("/v1/spec", http.StatusFound))
	routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	routes.HandleFunc("/v1/spec", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, tiny) })
	routes.HandleFunc("/private", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	routes.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk, err := bytes.Repeat([]byte(" "), 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	fetch := openapi.Via(&http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }})

	d, err := openapi.Read(t.Context(), openapi.Source{Address: server.URL + "/docs", Fetch: fetch})
	require.NoError(t, err)
	assert.Equal(t, server.URL+"/v1/spec", d.Address)
	for path, want := range map[string]string{"/loop": "openapi.redirects", "/private?key=s3cr3t": "openapi.protected", "/gone": "openapi.status", "/endless": "openapi.too_large"} {
		_, err := openapi.Read(t.Context(), openapi.Source{Address: server.URL + path, Fetch: fetch})
		require.Error(t, err, path)
		assert.Equal(t, want, locales.Of(err).ID, path)
		assert.NotContains(t, err.Error(), "s3cr3t")
	}
}
