package curl_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"errand/integrations/rest"
	"errand/integrations/rest/curl"
	"errand/locales"
)

func parse(t *testing.T, command string) *curl.Request {
	t.Helper()
	r, err := curl.Parse(command)
	require.NoError(t, err)
	return r
}

// The same request, as each shell and browser writes it.
var spellings = map[string]string{
	"bash": `$ curl -sSL -XPOST "https://shop.example/v1/orders/42/notes?notify=all&lang=de" \
  -H "Authorization: Bearer s3cr3t" \ 
  -H 'Content-Type: application/json' \
  -d '{"text": "it'\''s \"100%\" & $5\n", "pinned": true}' | jq .`,
	"bash with double quotes": `curl https://shop.example/v1/orders/42/notes?notify=all&lang=de --oauth2-bearer s3cr3t --json "{\"text\": \"it's \\\"100%\\\" & \$5\n\", \"pinned\": true}" # adds a note`,
	"a code block on Windows": "```sh\r\ncurl --request POST \\\r\n --url 'https://shop.example/v1/orders/42/notes?notify=all&lang=de' \\\r\n --header “Authorization: Bearer s3cr3t” \\\r\n" +
		` --data '{"text": "it\u0027s \"100%\" & $5\n", "pinned": true}'` + "\r\n```\r\n",
	"Chrome for bash": `curl 'https://shop.example/v1/orders/42/notes?notify=all&lang=de' \
  -H 'accept: */*' \
  -H 'accept-language: de-DE,de;q=0.9' \
  -H 'authorization: Bearer s3cr3t' \
  -H 'content-type: application/json' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  -H 'user-agent: Mozilla/5.0 (X11; Linux x86_64)' \
  --data-raw $'{"text":"it\'s \\"100%\\" & $5\\n","pinned":true}' \
  --compressed`,
	"Chrome for cmd": `curl ^"https://shop.example/v1/orders/42/notes?notify=all^&lang=de^" ^
  -H ^"authorization: Bearer s3cr3t^" ^
  -H ^"content-type: application/json^" ^
  -H ^"sec-ch-ua: ^\^"Chromium^\^";v=^\^"140^\^"^" ^
  --data-raw ^"^{^\^"text^\^":^\^"it's ^\^\^\^"100^%^\^\^\^" ^& ^$5^\^\n^\^",^\^"pinned^\^":true^}^"`,
	"cmd": `C:\Users\Ana>curl.exe -X POST "https://shop.example/v1/orders/42/notes?notify=all&lang=de" ^
 -H "Authorization: Bearer s3cr3t" ^
 -d "{""text"": ""it's \\""100%\\"" & $5\n"", ""pinned"": true}"`,
	"PowerShell": "curl.exe -X POST 'https://shop.example/v1/orders/42/notes?notify=all&lang=de' `\n  -H \"Authorization: Bearer s3cr3t\" `\n" +
		`  -d '{"text": "it''s \"100%\" & $5\n", "pinned": true}'`,
}

func TestEveryShellGivesTheSameEndpoint(t *testing.T) {
	for name, command := range spellings {
		t.Run(name, func(t *testing.T) {
			r := parse(t, command)
			assert.Equal(t, rest.Endpoint{
				Name: "create_orders_notes", Method: "POST", Path: "/v1/orders/{order_id}/notes", Body: rest.Body{Type: rest.JSONBody},
				Parameters: []rest.Parameter{
					{Name: "order_id", In: rest.InPath, Type: rest.String, Required: true, Example: "42"},
					{Name: "notify", In: rest.InQuery, Type: rest.String, Example: "all"},
					{Name: "lang", In: rest.InQuery, Type: rest.String, Example: "de"},
					{Name: "text", In: rest.InBody, Type: rest.String, Example: "it's \"100%\" & $5\n"},
					{Name: "pinned", In: rest.InBody, Type: rest.Boolean, Example: "true"},
				},
			}, r.Endpoint)
			assert.Equal(t, rest.Auth{Type: rest.TokenAuth, Header: "Authorization", Prefix: new("Bearer")}, r.Auth)
			assert.Equal(t, "s3cr3t", r.Secret)
		})
	}
}

func TestSecretsLeaveTheEndpoint(t *testing.T) {
	for command, want := range map[string]struct {
		auth             rest.Auth
		username, secret string
	}{
		`curl -u ana:s3cr3t https://a.example`:                                {rest.Auth{Type: rest.BasicAuth}, "ana", "s3cr3t"},
		`curl https://ana:s3cr3t@a.example`:                                   {rest.Auth{Type: rest.BasicAuth}, "ana", "s3cr3t"},
		`curl -H 'Authorization: Basic YW5hOnMzY3IzdA==' a.example`:           {rest.Auth{Type: rest.BasicAuth}, "ana", "s3cr3t"},
		`curl -H 'X-Api-Key: s3cr3t' a.example`:                               {rest.Auth{Type: rest.TokenAuth, Header: "X-Api-Key", Prefix: new("")}, "", "s3cr3t"},
		`curl 'a.example?page_token=abc&api_key=s3cr3t&app_secret=s3cr3t'`:    {rest.Auth{Type: rest.TokenAuth, Query: "api_key"}, "", "s3cr3t"},
		`curl -H "Authorization: token $GH_TOKEN" a.example`:                  {rest.Auth{Type: rest.TokenAuth, Header: "Authorization", Prefix: new("token")}, "", ""},
		`curl a.example -d user=ana -d password=s3cr3t`:                       {auth: rest.Auth{Type: rest.NoAuth}},
		`curl a.example --json '{"login": {"password": "s3cr3t"}}'`:           {auth: rest.Auth{Type: rest.NoAuth}},
		`curl https://a.example/hooks/T0aB1s3cr3tC2dE3fG4hI5jK6 -d '{"a":1}'`: {auth: rest.Auth{Type: rest.NoAuth}},
	} {
		r := parse(t, command)
		assert.Equal(t, want.auth, r.Auth, command)
		assert.Equal(t, want.username+":"+want.secret, r.Username+":"+r.Secret, command)
		stored, err := json.Marshal([]any{r.Endpoint, r.Origin, r.Notes})
		require.NoError(t, err)
		assert.NotContains(t, string(stored), "s3cr3t", command)
	}

	r := parse(t, `curl a.example -H 'DD-API-KEY: one' -H 'DD-APPLICATION-KEY: two' -b sid=three -H 'X-Tenant: acme'`)
	assert.Equal(t, "one", r.Secret)
	assert.Equal(t, []rest.Header{
		{Name: "Dd-Application-Key", Value: "two", Secret: true}, {Name: "Cookie", Value: "sid=three", Secret: true}, {Name: "X-Tenant", Value: "acme"},
	}, r.Endpoint.Headers)
}

var bodies = map[string]string{
	`curl -G a.example/users/:id/{kind}.json --data-urlencode 'q=a&b' -d tag=x -d tag=y`: `{method: GET, path: "/users/{id}/{kind}.json", parameters: [
		{name: id, in: path, type: string, required: true}, {name: kind, in: path, type: string, required: true}, {name: q, in: query, type: string, example: a&b},
		{name: tag, in: query, schema: '{"type":"array","items":{"type":"string"}}', example: '["x"]'}]}`,
	`curl 'a.example/?id=1' -d id=2 -d 'meta[a]=b+c'`: `{method: POST, path: /, body: {type: form}, parameters: [{name: id, in: query, type: string, example: "1"},
		{name: body_id, wire: id, in: body, type: string, example: "2"}, {name: meta_a, wire: "meta[a]", in: body, type: string, example: b c}]}`,
	`curl a.example -F 'scan=@/etc/hosts;type=image/png' --form 'title="Q1"'`: `{method: POST, path: /, body: {type: multipart}, parameters: [
		{name: scan, in: body, type: file, required: true, content_type: image/png}, {name: title, in: body, type: string, example: Q1}]}`,
	`curl a.example -H 'content-type: multipart/form-data; boundary=B' --data-raw $'--B\r\nContent-Disposition: form-data; name="title"\r\n\r\nQ1\r\n--B--\r\n'`: `{
		method: POST, path: /, body: {type: multipart}, parameters: [{name: title, in: body, type: string, example: Q1}]}`,
	`curl -X PATCH a.example -H 'Content-Type: application/json-patch+json' -d '[{"op": "add"}]'`: `{method: PATCH, path: /,
		body: {type: json, content_type: application/json-patch+json, template: "{body}"}, parameters: [{name: body, in: body, required: true,
		schema: '{"type":"array","items":{"type":"object","properties":{"op":{"type":"string"}}}}', example: '[{"op":"add"}]'}]}`,
	`curl a.example -H 'Content-Type: text/xml' -d '<a/>'`: `{method: POST, path: /, body: {type: raw, content_type: text/xml}, parameters: [{name: body, in: body, type: string, required: true}]}`,
	`curl a.example -T report.pdf`:                         `{method: PUT, path: /, body: {type: raw}, parameters: [{name: body, in: body, type: file, required: true}]}`,
	`curl -X POST a.example -d ''`:                         `{method: POST, path: /}`,
}

func TestQueriesAndBodies(t *testing.T) {
	for command, text := range bodies {
		var want rest.Endpoint
		require.NoError(t, yaml.Unmarshal([]byte(strings.ReplaceAll(text, "\t", " ")), &want))
		got := parse(t, command).Endpoint
		got.Name = ""
		assert.Equal(t, want, got, command)
	}
}

func TestThePathFollowsTheBaseAddressWhereItCan(t *testing.T) {
	r := parse(t, `curl https://a.example/v10/pets`)
	for base, want := range map[string]string{"https://a.example/v10/": "/pets", "https://a.example/v1": "https://a.example/v10/pets", "https://a.ex": "https://a.example/v10/pets"} {
		assert.Equal(t, want, r.Under(base).Path, base)
	}
}

func TestRefusals(t *testing.T) {
	for command, want := range map[string]string{
		`Invoke-WebRequest -Uri https://a.example`:          "curl.no_command",
		`curl -H 'a: b https://a.example`:                   "curl.quotes",
		`curl -s`:                                           "curl.no_address",
		`curl a.example -H`:                                 "curl.incomplete",
		`curl a.example b.example`:                          "curl.many_addresses",
		`curl file:///report.json`:                          "curl.bad_address",
		`curl $HOST/pets`:                                   "curl.bad_address",
		`curl --frobnicate a.example`:                       "curl.unknown_option",
		`curl a.example --json '{"a":'`:                     "curl.bad_json",
		"curl a.example -d " + strings.Repeat("a", 300<<10): "curl.too_long",
	} {
		_, err := curl.Parse(command)
		if assert.Error(t, err, command) {
			assert.Equal(t, want, locales.Of(err).ID, "%.80s", command)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, command := range spellings {
		f.Add(command)
	}
	for command := range bodies {
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		r, err := curl.Parse(command)
		if err != nil {
			require.NotEmpty(t, locales.Of(err).ID, "a refusal is for people: %v", err)
			return
		}
		again := r.Endpoint
		require.NoError(t, again.Settle())
		require.Equal(t, r.Endpoint, again)
		require.True(t, json.Valid(again.Schema()))
		require.True(t, strings.HasPrefix(again.Path, "/"))
	})
}

func TestANameWithoutAPasswordIsPointedOut(t *testing.T) {
	notes := parse(t, `curl a.example -u s3cr3t:`).Notes
	require.Len(t, notes, 1)
	assert.Equal(t, "curl.no_password", notes[0].ID)
	assert.Empty(t, parse(t, `curl a.example -u ana:s3cr3t`).Notes)
}
