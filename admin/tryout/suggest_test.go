package tryout

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/access"
	"errand/integrations/kind"
	"errand/integrations/rest"
	"errand/models"
)

func TestAMissingParameterIsFoundInHowFrameworksSayIt(t *testing.T) {
	e := &rest.Endpoint{Body: rest.Body{Type: rest.JSONBody}, Parameters: []rest.Parameter{{Name: "page", In: rest.InQuery}, {Name: "sent", In: rest.InBody}}}
	for said, want := range map[string][]Fix{
		`{"detail":[{"loc":["query","region"],"msg":"field required"}]}`:       {{Require, "region", "query"}},
		`{"detail":[{"type":"missing","loc":["body","region"]}]}`:              {{Require, "region", "body"}},
		`Required request parameter 'region' for method parameter type String`: {{Require, "region", "body"}},
		`Required request header 'X-Tenant' is not present`:                    {{Require, "X-Tenant", "header"}},
		`{"error":"Missing required query parameter: region"}`:                 {{Require, "region", "query"}},
		`{"error":"Missing required param: amount."}`:                          {{Require, "amount", "body"}},
		`{"message":"must have required property 'title'"}`:                    {{Require, "title", "body"}},
		`{"message":"\"title\" is required"}`:                                  {{Require, "title", "body"}},
		`'title' is a required property`:                                       {{Require, "title", "body"}},
		`{"title":["This field is required."]}`:                                {{Require, "title", "body"}},
		`{"errors":{"Title":["The Title field is required."]}}`:                {{Require, "Title", "body"}},
		`page is missing`:  {{Require, "page", "query"}},
		`sent is required`: nil,
		`Bad Request`:      nil,
	} {
		assert.Equal(t, want, missingParameters(e, []byte(`{"sent":""}`), said), said)
	}
}

func TestWhereElseTheKeyMayGo(t *testing.T) {
	bearer := models.NewAuth(models.TokenAuth, "", nil)
	for _, c := range []struct {
		auth            models.Auth
		status          int
		challenge, said string
		want            []Fix
	}{
		{bearer, 401, `Token realm="api"`, "", []Fix{{KeyInHeader, "Authorization", "Token"}}},
		{bearer, 401, `Basic realm="api"`, "", []Fix{{Kind: UseBasic}}},
		{bearer, 403, "", "Missing PRIVATE-TOKEN", []Fix{{KeyInHeader, "PRIVATE-TOKEN", ""}}},
		{bearer, 401, "", "Add ?api_key= to the address", []Fix{{KeyInQuery, "api_key", ""}}},
		{models.NewAuth(models.TokenAuth, "", new("")), 401, "", "Expected a Bearer token", []Fix{{KeyInHeader, "Authorization", "Bearer"}}},
		{bearer, 401, "", "No", []Fix{{KeyInHeader, "X-API-Key", ""}, {KeyInHeader, "Authorization", "Token"}, {KeyInHeader, "Authorization", ""}}},
		{bearer, 401, `Bearer error="invalid_token"`, "", nil}, // the key itself is wrong
		{bearer, 403, "", "No", nil},
		{models.Auth{Type: models.OAuth}, 401, "", "X-API-Key", nil},
	} {
		assert.Equal(t, c.want, append([]Fix(nil), otherPlaces(c.auth, true, c.status, c.challenge, c.said)...), c.challenge+c.said)
	}
}

func TestWhatARedirectSuggests(t *testing.T) {
	b := &Bench{
		Source: &access.Source{Stock: &access.Stock{Integration: &models.Integration{Connection: models.Connection{URL: "http://a.test/v1/?tenant=1"}}}},
		Tool:   &access.Tool{Tool: kind.Tool{ReadOnly: true}}, Endpoint: &rest.Endpoint{Path: "/pets/{id}?v=2"},
	}
	for location, want := range map[string][]Fix{
		"https://b.test/v2/pets/7?tenant=1&v=2": {{Kind: SetBase, Value: "https://b.test/v2?tenant=1"}},
		"/v1/pets/7/":                           {{Kind: SetPath, Value: "/pets/{id}/?v=2"}},
		"https://files.test/pets/7?sig=abc":     {{Kind: Download}},
		"/login?next=/v1/pets/7":                nil,
		"javascript:alert(1)":                   nil,
	} {
		assert.Equal(t, want, b.followed("http://a.test/v1/pets/7?tenant=1&v=2", 302, location), location)
	}
}

func TestFixesLeaveASoundEndpoint(t *testing.T) {
	e := rest.Endpoint{Name: "a", Method: "POST", Path: "/", Parameters: []rest.Parameter{{Name: "text"}}, Body: rest.Body{Type: rest.JSONBody, Template: `{"note": {text}}`}}
	require(&e, "user[id]", rest.InBody)
	assert.NoError(t, e.Settle())
	assert.EqualValues(t, `{"user[id]": "{user_id}", "note": "{text}"}`, e.Body.Template)
	assert.Equal(t, []Fix{{Kind: SetContentType, Value: "application/vnd.api+json"}},
		otherContentTypes(e.Body, "Content-Type must be text/xml, multipart/form-data or application/vnd.api+json, not application/json", false))
}
