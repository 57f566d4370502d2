package openapi_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/rest"
)

func TestAnOperationsServerThatIsNoAddressIsPointedOut(t *testing.T) {
	d := read(t, `{openapi: 3.0.3, servers: [{url: /v1}], paths: {/a: {get: {servers: [{url: "https://{region}.test"}]}, put: {servers: [{url: /v1}]}}}}`)
	assert.Contains(t, operation(t, d, "GET /a").Caveat.In("en"), "https://{region}.test")
	assert.Zero(t, operation(t, d, "PUT /a").Caveat)
}

func TestTheFieldsOfAFreeMultipartBodyAreItsParts(t *testing.T) {
	d := read(t, `{openapi: 3.0.3, paths: {/a: {post: {requestBody: {content: {multipart/form-data: {schema: {type: object}}}}}}}}`)
	assert.Equal(t, rest.Form, operation(t, d, "POST /a").Parameters[0].Style, "without a style, an object is one part in JSON")
}
