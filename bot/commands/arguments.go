package commands

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

var straightQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`)

// Arguments turns what follows a tool's name into JSON, with each value in the
// type that the schema asks for. What does not fit is left for the gate to explain.
func Arguments(text string, schema json.RawMessage) (json.RawMessage, error) {
	if text = strings.Trim(strings.TrimSpace(text), "`"); strings.HasPrefix(text, "{") {
		if literal, ok := asJSON(text); ok {
			return literal, nil
		}
		return json.RawMessage(text), nil
	}
	pairs, err := Pairs(text)
	if err != nil {
		return nil, err
	}
	known := properties(gjson.ParseBytes(schema))
	arguments := map[string]json.RawMessage{}
	for _, pair := range pairs {
		at := slices.IndexFunc(known, func(p property) bool { return p.name == pair.Key })
		if at < 0 {
			at = slices.IndexFunc(known, func(p property) bool { return strings.EqualFold(p.name, pair.Key) })
		}
		switch {
		case at >= 0:
			arguments[known[at].name] = typed(pair.Value, pair.Quoted, known[at].schema)
		case len(known) > 0 && !gjson.GetBytes(schema, "additionalProperties").Bool() && !gjson.GetBytes(schema, "additionalProperties").IsObject():
			// A service would ignore a mistyped key, and answer another question.
			return nil, locales.E("arguments.unknown", "Name", pair.Key)
		default:
			arguments[pair.Key] = typed(pair.Value, pair.Quoted, gjson.Result{})
		}
	}
	return json.Marshal(arguments)
}

func asJSON(text string) (json.RawMessage, bool) {
	if !json.Valid([]byte(text)) {
		text = straightQuotes.Replace(text)
	}
	return json.RawMessage(text), json.Valid([]byte(text))
}

type property struct {
	name     string
	schema   gjson.Result
	required bool
}

// branches returns a schema and its alternatives.
func branches(schema gjson.Result) []gjson.Result {
	all := []gjson.Result{schema}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		all = append(all, schema.Get(keyword).Array()...)
	}
	return all
}

func properties(schema gjson.Result) (all []property) {
	required := schema.Get("required").Array()
	for _, branch := range branches(schema) {
		for key, value := range branch.Get("properties").ForEach {
			if !slices.ContainsFunc(all, func(p property) bool { return p.name == key.Str }) {
				all = append(all, property{key.Str, value, slices.ContainsFunc(required, func(name gjson.Result) bool { return name.Str == key.Str })})
			}
		}
	}
	return all
}

func typed(text string, quoted bool, schema gjson.Result) json.RawMessage {
	var types []string
	var items gjson.Result
	for _, branch := range branches(schema) {
		for _, name := range branch.Get("type").Array() {
			types = append(types, name.Str)
		}
		if branch.Get("items").Exists() {
			items = branch.Get("items")
		}
		choices := branch.Get("enum").Array()
		if at := choice(choices, text); at >= 0 {
			return json.RawMessage(choices[at].Raw)
		}
	}
	asText, _ := accounts.Literal(models.TextParameter, text)
	literal, isJSON := asJSON(text)
	switch may := func(name string) bool { return slices.Contains(types, name) }; {
	case may("string"), len(types) == 0 && (quoted || !isJSON):
		return asText
	case may("array") && !strings.HasPrefix(text, "["):
		return list(text, items)
	case isJSON:
		return literal
	case may("boolean"):
		if literal, ok := accounts.Literal(models.BooleanParameter, text); ok {
			return literal
		}
	}
	return asText
}

func choice(choices []gjson.Result, text string) int {
	if exact := slices.IndexFunc(choices, func(c gjson.Result) bool { return c.String() == text }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(choices, func(c gjson.Result) bool { return strings.EqualFold(c.String(), text) })
}

func list(text string, items gjson.Result) json.RawMessage {
	values := []json.RawMessage{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			values = append(values, typed(item, false, items))
		}
	}
	literal, _ := json.Marshal(values) // each is valid JSON
	return literal
}

// Usage shows how to run a tool, with its optional arguments in brackets.
func Usage(handle string, schema json.RawMessage) string {
	const mostOptional = 6
	var required, optional []string
	for _, p := range properties(gjson.ParseBytes(schema)) {
		switch {
		case p.required:
			required = append(required, p.name+"=…")
		case len(optional) < mostOptional:
			optional = append(optional, "["+p.name+"=…]")
		case len(optional) == mostOptional:
			optional = append(optional, "…")
		}
	}
	return strings.Join(slices.Concat([]string{string(Run), handle}, required, optional), " ")
}
