package arguments

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestExamplesFitTheirSchema(t *testing.T) {
	schema := json.RawMessage(`{"type":"object","required":["id","state","contactEmail","sid","price","tags","owner","known"],"properties":{
		"id":{"type":["integer","null"],"minimum":10,"multipleOf":4}, "state":{"enum":[null,"open","closed"]}, "contactEmail":{"type":"string"},
		"sid":{"type":"string","pattern":"^AC[0-9a-f]{4}$"}, "price":{"type":"number","exclusiveMaximum":1},
		"tags":{"type":"array","minItems":2,"uniqueItems":true,"items":{"type":"string","minLength":9}},
		"owner":{"anyOf":[{"type":"null"},{"$ref":"#/$defs/person"}]}, "known":{"type":"string"}, "optional":{"type":"boolean"}},
		"$defs":{"person":{"allOf":[{"required":["name"]},{"properties":{"name":{"type":"string","maxLength":3},"boss":{"$ref":"#/$defs/person"}}}]}}}`)
	known := map[string]json.RawMessage{"known": []byte(`"x"`)}
	assert.Equal(t, `{"id":12,"state":"open","contactEmail":"ana@example.com","sid":"AC1111","price":0.99,"tags":["example11","example21"],"owner":{"name":"exa"},"known":"x"}`, string(Example(schema, known, 0)))
	seen := map[string]bool{}
	for round := range 4 {
		example := Example(schema, known, round)
		_, err := NewForm(schema, nil).Check(example)
		assert.NoError(t, err, "%s", example)
		seen[string(example)] = true
	}
	assert.Len(t, seen, 4)
}

func TestAnExampleEndsForAnySchema(t *testing.T) {
	for _, schema := range []string{``, `true`, `{"type":"string"}`, `{"$ref":"#/a","a":{"allOf":[{"$ref":"#/a"},{"$ref":"#/a"}]}}`,
		`{"$ref":"#/a","a":{"required":["b"],"properties":{"b":{"type":"array","minItems":1e9,"items":{"$ref":"#/a"}}}}}`} {
		example := Example([]byte(schema), nil, 1)
		assert.True(t, json.Valid(example) && example[0] == '{' && len(example) < 20_000, schema)
	}
}
