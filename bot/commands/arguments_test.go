package commands

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/locales"
)

const ticket = `{"required":["id"],"properties":{
	"text":{"type":"string"},"id":{"type":"integer"},"urgent":{"type":"boolean"},"state":{"enum":["Open","Closed"]},
	"tags":{"type":"array","items":{"type":"string"}},"ids":{"anyOf":[{"type":"array","items":{"type":"number"}},{"type":"null"}]},
	"meta":{"type":"object"},"any":{}}}`

func TestArgumentsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		``:                                       `{}`,
		`id=9007199254740993`:                    `{"id":9007199254740993}`,
		`Id = 7 Text = Printer is down`:          `{"id":7,"text":"Printer is down"}`,
		"id=7\u00a0urgent=Yes":                   `{"id":7,"urgent":true}`,
		"text=one\ntwo\r\nurgent=nein":           `{"text":"one\ntwo","urgent":false}`,
		`text=Hello, id=7, state=open`:           `{"id":7,"state":"Open","text":"Hello"}`,
		`text="a", any="b"`:                      `{"any":"b","text":"a"}`,
		`text=Dear Ana,`:                         `{"text":"Dear Ana,"}`,
		`text="Say "hi", then go" id=7`:          `{"id":7,"text":"Say \"hi\", then go"}`,
		`text=007 any=007`:                       `{"any":"007","text":"007"}`,
		`text=true any=true`:                     `{"any":true,"text":"true"}`,
		`any="7"`:                                `{"any":"7"}`,
		`text= id=7`:                             `{"id":7,"text":""}`,
		`text=https://example.com/?a=1`:          `{"text":"https://example.com/?a=1"}`,
		`text=“set id=3, please” id=7`:           `{"id":7,"text":"set id=3, please"}`,
		`text=„Grüße“`:                           `{"text":"Grüße"}`,
		`text=‘it’s down’`:                       `{"text":"it’s down"}`,
		`text="a \" b C:\new"`:                   `{"text":"a \" b C:\\new"}`,
		"text=`x=1`":                             `{"text":"x=1"}`,
		"`id=7`":                                 `{"id":7}`,
		`text=[urgent] call back`:                `{"text":"[urgent] call back"}`,
		`tags=a, b c,7 ids=1,2.50`:               `{"ids":[1,2.50],"tags":["a","b c","7"]}`,
		`tags=[a, b]`:                            `{"tags":["a","b"]}`,
		`tags=[“a, b”]`:                          `{"tags":["a, b"]}`,
		`meta={"q": "a id=1"}, id=7`:             `{"id":7,"meta":{"q":"a id=1"}}`,
		`{“id”: 7}`:                              `{"id": 7}`,
		`{"text": "a “quote”"}`:                  `{"text": "a “quote”"}`,
		`id=1,5 urgent=maybe state=for the gate`: `{"id":"1,5","state":"for the gate","urgent":"maybe"}`,
	} {
		got, err := Arguments(typed, []byte(ticket))
		assert.NoError(t, err, typed)
		assert.Equal(t, want, string(got), typed)
	}
}

func TestUnclearArgumentsAreRefused(t *testing.T) {
	for typed, want := range map[string]string{
		`7`:              "found “7”",
		`id: 7`:          "found “id:”",
		`text="a" stray`: "found “stray”",
		`text="open`:     "no closing quote",
		`id=1 ID=2`:      "given twice",
		`stat=open`:      "takes no “stat”",
	} {
		_, err := Arguments(typed, []byte(ticket))
		assert.ErrorContains(t, err, want, typed)
	}
}

func TestOpenSchemaTakesAnyKey(t *testing.T) {
	for _, schema := range []string{`{}`, `{"properties":{"a":{}},"additionalProperties":true}`, `{"properties":{"a":{}},"additionalProperties":{}}`} {
		got, err := Arguments("b=1", []byte(schema))
		assert.NoError(t, err, schema)
		assert.Equal(t, `{"b":1}`, string(got))
	}
}

func TestReferencesGiveAValueItsType(t *testing.T) {
	const schema = `{"properties":{"zip":{"$ref":"#/$defs/Zip"},"tree":{"$ref":"#/$defs/Tree"}},
		"$defs":{"Zip":{"type":"string"},"Tree":{"type":"array","items":{"$ref":"#/$defs/Tree"}}}}`
	got, err := Arguments("zip=10115 tree=a", []byte(schema))
	require.NoError(t, err)
	assert.JSONEq(t, `{"zip":"10115","tree":["a"]}`, string(got))
}

func TestUsagePutsRequiredArgumentsFirst(t *testing.T) {
	assert.Equal(t, "run desk_edit id=… [text=…] [urgent=…] [state=…] [tags=…] [ids=…] [meta=…] …", Usage("desk_edit", []byte(ticket)))
}

func FuzzArguments(f *testing.F) {
	f.Add("run x id=7, text=“a b” tags=[a, b] meta={\"a\":1} any='\\''")
	f.Add("`run x ids=1,,2\u00a0urgent = yes`")
	f.Fuzz(func(t *testing.T, typed string) {
		_, rest := Word(Parse(typed).Rest)
		got, err := Arguments(rest, []byte(ticket))
		if err != nil {
			require.ErrorAs(t, err, new(*locales.Error), "a fault must be readable")
		} else if !strings.HasPrefix(string(got), "{") || !strings.Contains(rest, string(got)) { // broken JSON goes to the gate as it was typed
			require.True(t, json.Valid(got), "%s", got)
		}
	})
}
