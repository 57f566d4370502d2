package rest_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"errand/integrations/rest"
	"errand/models/yamlfile"
)

func read(t *testing.T, text string) (e rest.Endpoint) {
	_, err := yamlfile.Read("tool.yaml", strings.NewReader(text), &e)
	require.NoError(t, err)
	return e
}

func TestAnEndpointAsPeopleWriteIt(t *testing.T) {
	e := read(t, `
name: add_note
method: post
path: orders/{id}/notes?v=2&dry-run={dry}
parameters:
  - {name: text, required: true, description: The note}
  - name: labels
    schema: {type: array, items: {type: integer, maximum: 9007199254740993}}
  - page
body:
  template: {note: {text: "Re {id}: {text}", labels: {labels}}}
`)
	require.NoError(t, e.Settle())
	assert.Equal(t, "/orders/{id}/notes?v=2", e.Path)
	assert.True(t, e.IsAction())
	assert.Equal(t, rest.JSONBody, e.Body.Type)
	assert.Equal(t, []rest.Parameter{
		{Name: "page", In: rest.InQuery, Type: rest.String},
		{Name: "dry", Wire: "dry-run", In: rest.InQuery, Type: rest.String, Required: true},
	}, e.In(rest.InQuery))
	assert.Equal(t, `{"type":"object","properties":{"text":{"type":"string","description":"The note"},`+
		`"labels":{"type":"array","items":{"type":"integer","maximum":9007199254740993}},"page":{"type":"string"},"dry":{"type":"string"},"id":{"type":"string"}},`+
		`"required":["text","dry","id"],"additionalProperties":false}`, string(e.Schema()))

	asYAML, err := yaml.Marshal(e)
	require.NoError(t, err)
	again := read(t, string(asYAML))
	require.NoError(t, again.Settle())
	assert.Equal(t, e, again)

	asJSON, err := json.Marshal(e)
	require.NoError(t, err)
	var stored rest.Endpoint
	require.NoError(t, json.Unmarshal(asJSON, &stored))
	assert.Equal(t, e, stored)
}

func TestAnArgumentStaysInsideItsPlaceInTheTemplate(t *testing.T) {
	template := rest.Template(`{"a": {text}, "b": "say {text} {n}", "c": ["{n}", {gone}], "d": "{gone}", "q": "{ me {id} }"}`)
	body := template.Fill([]string{"text", "n", "gone"}, map[string]json.RawMessage{"text": []byte(`"\",\"admin\":{n}"`), "n": []byte("9007199254740993")})
	assert.Equal(t, `{"a":"\",\"admin\":{n}","b":"say \",\"admin\":{n} 9007199254740993","c":[9007199254740993],"q":"{ me {id} }"}`, string(body))
}

func TestFaultsNameTheirField(t *testing.T) {
	for text, field := range map[string]string{
		`{name: GetPet, path: /}`:                                                      "name",
		`{name: a, method: trace, path: /}`:                                            "method",
		`{name: a}`:                                                                    "path",
		`{name: a, path: "https://{host}/x"}`:                                          "path",
		`{name: a, path: "https://me:pw@example.com/x"}`:                               "path",
		`{name: a, path: "//example.com/x"}`:                                           "path",
		`{name: a, path: "/a/%2e%2e/b"}`:                                               "path",
		`{name: a, path: "/a?q=is:{state}"}`:                                           "path",
		`{name: a, path: /, parameters: [x, x]}`:                                       "parameters",
		`{name: a, path: /, parameters: [{name: x, in: path}]}`:                        "parameters",
		`{name: a, path: /, parameters: [{name: Host, in: header}]}`:                   "parameters",
		`{name: a, path: /, parameters: [{name: x, style: matrix}]}`:                   "parameters",
		`{name: a, path: /, parameters: [{name: x, schema: "[]"}]}`:                    "parameters",
		`{name: a, path: /, headers: [{name: X, value: "a\r\nY: b"}]}`:                 "headers",
		`{name: a, path: /, body: raw}`:                                                "body",
		`{name: a, path: /, body: {template: '{"a": {x}}'}}`:                           "body",
		`{name: a, path: /, body: {template: '{"a": '}}`:                               "body",
		`{name: a, path: /, body: {template: '1'}, parameters: [{name: x, in: body}]}`: "body",
		`{name: a, path: /, pick: [a..b]}`:                                             "pick",
	} {
		e := read(t, text)
		var fault rest.Fault
		if assert.ErrorAs(t, e.Settle(), &fault, text) {
			assert.Equal(t, field, fault.Field, text)
		}
	}
}

func TestNames(t *testing.T) {
	for words, want := range map[string]string{"find pet by id": "find_pet_by_id", "getHTTPServerIDs": "get_http_server_ids", "Größe ändern": "grosse_andern", "repos/list-for-org": "repos_list_for_org"} {
		assert.Equal(t, want, rest.SnakeCase(words))
	}
	for wire, want := range map[string]string{"$filter": "filter", "DateCreated<": "DateCreated_lt", "page[size]": "page_size", "2fa": "_2fa", "名": "value"} {
		assert.Equal(t, want, rest.ArgumentName(wire))
	}
	assert.Equal(t, "get_pets_toys_by_toy_id", rest.NameFor("GET", "/api/v1/pets/{id}/toys/{toyId}"))
	names := rest.Names{}
	assert.Equal(t, []string{"a", "a_2", "a_2_2", "a_3"}, []string{names.Take("a"), names.Take("a"), names.Take("a_2"), names.Take("a")})
}
