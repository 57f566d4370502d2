package portable_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm/llmfake"
	"errand/bot/llm/portable"
)

func reshape(t *testing.T, schema string) portable.Shape {
	t.Helper()
	shape := portable.Reshape([]byte(schema))
	require.NoError(t, llmfake.CheckSchema(shape.Schema))
	require.True(t, utf8.Valid(shape.Schema))
	require.Less(t, len(shape.Schema), 1<<20)
	require.Equal(t, shape.Schema, portable.Reshape([]byte(schema)).Schema, "the bytes differ between runs")
	return shape
}

func object(properties string) string { return `{"type":"object","properties":{` + properties + `}}` }

var roots = map[string]struct{ given, want string }{
	"a plain schema keeps its order and digits": {
		`{"$schema":"x","type":"object","properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string","enum":["b","a"]}},"required":["z"],"additionalProperties":false}`,
		`{"type":"object","properties":{"z":{"type":"integer","maximum":9007199254740993},"a":{"type":"string","enum":["b","a"]}},"required":["z"],"additionalProperties":false}`,
	},
	"a choice of objects becomes one": {
		`{"anyOf":[{"properties":{"by":{"const":"id"},"id":{"type":"integer"}},"required":["by","id"]},
			{"properties":{"by":{"const":"name"},"id":{"type":"string"}},"required":["by"]},
			{"properties":{"by":{"const":"mail"},"mail":{"type":"string"}},"required":["by","mail"]}]}`,
		`{"type":"object","description":"(needs one of: by + id | by | by + mail)","properties":{"by":{"type":"string","enum":["id","name","mail"]},` +
			`"id":{"anyOf":[{"type":"integer"},{"type":"string"}]},"mail":{"type":"string"}},"required":["by"]}`,
	},
	"references and allOf are merged": {
		`{"allOf":[{"$ref":"#/$defs/a~1b"},{"properties":{"y":{"$ref":"#/$defs/n","description":"Own"}},"required":["y","ghost"]}],
			"$defs":{"a/b":{"properties":{"x":{"$ref":"#/$defs/n"}}},"n":{"type":"number","description":"Shared"}}}`,
		`{"type":"object","properties":{"x":{"type":"number","description":"Shared"},"y":{"type":"number","description":"Own"}},"required":["y"]}`,
	},
	"conditional properties are offered": {`{"type":"object","if":{},"then":{"properties":{"x":{"type":"string"}},"required":["x"]}}`, object(`"x":{"type":"string"}`)},
	"nothing":                            {``, object(``)},
	"not JSON":                           {`{"type":`, object(``)},
	"not an object":                      {`{"type":"string","enum":["a"],"minLength":1}`, object(``)},
}

func TestReshapesTheRoot(t *testing.T) {
	for name, c := range roots {
		assert.Equal(t, c.want, string(reshape(t, c.given).Schema), name)
	}
}

var properties = map[string]string{
	`{"type":"array"}`: `{"type":"array","items":{}}`,
	`{"items":[{"type":"string"},{"type":"integer"}]}`:                               `{"type":"array","items":{"anyOf":[{"type":"string"},{"type":"integer"}]}}`,
	`{"type":["array","null"],"items":{"type":"string"}}`:                            `{"type":"array","description":"(may be null)","items":{"type":"string"}}`,
	`{"anyOf":[{"type":"string"},{"type":"null"}],"default":null,"title":"Note"}`:    `{"type":"string","description":"Note (may be null)"}`,
	`{"type":["string","integer"]}`:                                                  `{"anyOf":[{"type":"string"},{"type":"integer"}]}`,
	`{"type":"integer","enum":[1,9007199254740993]}`:                                 `{"type":"integer","description":"(one of: 1, 9007199254740993)"}`,
	`{"oneOf":[{"const":"a","title":"All"},{"const":"b"}]}`:                          `{"type":"string","description":"(a: All)","enum":["a","b"]}`,
	`{"type":"string","format":"uri","pattern":"^(?!x)","x-order":1,"minLength":-1}`: `{"type":"string","description":"(format: uri; pattern: ^(?!x))"}`,
	`{"type":"number","minimum":0,"exclusiveMinimum":true}`:                          `{"type":"number","description":"(exclusiveMinimum: true)","minimum":0}`,
	`{"additionalProperties":{"type":"integer"}}`:                                    `{"type":"object","properties":{},"additionalProperties":{"type":"integer"}}`,
	`{"$ref":"#"}`:                           `{"type":"object","description":"(nests: same shape as the enclosing value)","properties":{}}`,
	`{"$ref":"https://schemas.test/a.json"}`: `{}`,
	`{"type":"file"}`:                        `{}`,
	`true`:                                   `{}`,
}

func TestReshapesProperties(t *testing.T) {
	for given, want := range properties {
		assert.Equal(t, object(`"p":`+want), string(reshape(t, object(`"p":`+given)).Schema), given)
	}
}

const oddNames = `{"type":"object","required":["StartTime<"],"properties":{
	"StartTime":{},"StartTime<":{},"StartTime>":{},"StartTime_lt":{},"$filter":{},"名":{},
	"rows":{"type":"array","items":{"anyOf":[{"type":"string"},{"properties":{"a b":{}}}]}},
	"byName":{"additionalProperties":{"properties":{"a b":{}}}},
	"free":{"type":"object"},"child":{"$ref":"#"}}}`

func TestOddNamesAreReplacedAndRestored(t *testing.T) {
	shape := reshape(t, oddNames)
	assert.Equal(t, `["StartTime","StartTime_lt_2","StartTime_gt","StartTime_lt","filter","field","rows","byName","free","child"]`,
		gjson.GetBytes(shape.Schema, "properties.@keys").Raw)
	assert.Equal(t, `["StartTime_lt_2"]`, gjson.GetBytes(shape.Schema, "required").Raw)

	for given, want := range map[string]string{
		`{"StartTime_lt_2": 9007199254740993, "StartTime_lt": 1.50, "StartTime_gt": "x"}`: `{"StartTime<":9007199254740993,"StartTime_lt":1.50,"StartTime>":"x"}`,
		`{"rows":["a_b",{"a_b":null}],"byName":{"a_b":{"a_b":1}}}`:                        `{"rows":["a_b",{"a b":null}],"byName":{"a_b":{"a b":1}}}`,
		`{"field":1,"free":{"filter":2},"child":{"child":{"filter":3}}}`:                  `{"名":1,"free":{"filter":2},"child":{"child":{"$filter":3}}}`,
	} {
		assert.Equal(t, want, string(shape.Restore([]byte(given))))
	}
	for _, untouched := range []string{`{ "StartTime": 1 }`, `{"filter":`, `{"filter":1,"$filter":2}`, `7`, ``} {
		assert.Equal(t, untouched, string(shape.Restore([]byte(untouched))))
	}
}

func TestLongNamesThatDifferOnlyAtTheEndStayApart(t *testing.T) {
	long := strings.Repeat("n", 69)
	shape := reshape(t, object(`"`+long+`1":{},"`+long+`2":{}`))
	names := gjson.GetBytes(shape.Schema, "properties.@keys").Array()
	require.Len(t, names, 2)
	assert.Equal(t, `{"`+long+`2":true}`, string(shape.Restore([]byte(`{`+names[1].Raw+`:true}`))))
}

func repeat(count int, one func(i int) string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = one(i)
	}
	return strings.Join(all, ",")
}

func TestHostileSchemasStayBoundedAndKeepTheirFirstProperty(t *testing.T) {
	chain := func(template string) string {
		return `{"properties":{"first":{},"p":{"$ref":"#/$defs/0"}},"$defs":{` + repeat(100, func(i int) string { return fmt.Sprintf(`"%d":`+template, i, i+1) }) + `}}`
	}
	for name, schema := range map[string]string{
		"doubling properties": chain(`{"properties":{"a":{"$ref":"#/$defs/%[2]d"},"b":{"$ref":"#/$defs/%[2]d"}}}`),
		"doubling allOf":      chain(`{"allOf":[{"$ref":"#/$defs/%[2]d"},{"$ref":"#/$defs/%[2]d"}]}`),
		"deep":                object(`"first":` + strings.Repeat(`{"items":`, 5000) + `{}` + strings.Repeat(`}`, 5000)),
		"wide":                object(`"first":{},` + repeat(50_000, func(i int) string { return fmt.Sprintf(`"%c":{}`, 0x10000+i) })),
		"wordy":               object(`"first":{"description":"` + strings.Repeat("ä", 1<<20) + `"}`),
	} {
		assert.True(t, gjson.GetBytes(reshape(t, schema).Schema, "properties.first").Exists(), name)
	}
}

func TestALargeSchemaLosesWordsBeforeParameters(t *testing.T) {
	schema := object(repeat(400, func(i int) string { return fmt.Sprintf(`"p%d":{"description":%q}`, i, strings.Repeat("word ", 100)) }))
	assert.Len(t, gjson.GetBytes(reshape(t, schema).Schema, "properties").Map(), 400)
}

func FuzzReshape(f *testing.F) {
	f.Add(oddNames, `{"filter":1,"rows":[{"a_b":[]}],"child":{"field":{}}}`)
	for _, c := range roots {
		f.Add(c.given, `{}`)
	}
	for given := range properties {
		f.Add(object(`"p q":`+given), `{"p_q":1}`)
	}
	f.Fuzz(func(t *testing.T, schema, arguments string) {
		restored := reshape(t, schema).Restore([]byte(arguments))
		require.Equal(t, json.Valid([]byte(arguments)), json.Valid(restored))
	})
}
