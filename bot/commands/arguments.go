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
	if text = withoutCodeMarks(text); strings.HasPrefix(text, "{") {
		if literal, ok := asJSON(text); ok {
			return literal, nil
		}
		return json.RawMessage(text), nil
	}
	pairs, err := Pairs(text)
	if err != nil {
		return nil, err
	}
	doc := document{gjson.ParseBytes(schema)}
	known := doc.properties()
	arguments := map[string]json.RawMessage{}
	for _, pair := range pairs {
		at := slices.IndexFunc(known, func(p property) bool { return p.name == pair.Key })
		if at < 0 {
			at = slices.IndexFunc(known, func(p property) bool { return strings.EqualFold(p.name, pair.Key) })
		}
		switch {
		case at >= 0:
			arguments[known[at].name] = doc.typed(pair.Value, pair.Quoted, known[at].schema)
		case len(known) > 0 && !gjson.GetBytes(schema, "additionalProperties").Bool() && !gjson.GetBytes(schema, "additionalProperties").IsObject():
			// A service would ignore a mistyped key, and answer another question.
			return nil, locales.E("arguments.unknown", "Name", pair.Key)
		default:
			arguments[pair.Key] = doc.typed(pair.Value, pair.Quoted, gjson.Result{})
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

// document is a tool's whole schema.
type document struct{ root gjson.Result }

// follow returns what a schema refers to, or else the schema.
func (d document) follow(schema gjson.Result) gjson.Result {
	pointer, refers := strings.CutPrefix(schema.Get("$ref").Str, "#/")
	if !refers {
		return schema
	}
	schema = d.root
	for key := range strings.SplitSeq(pointer, "/") {
		schema = schema.Get(gjson.Escape(key))
	}
	return schema
}

// branches returns a schema and its alternatives.
func (d document) branches(schema gjson.Result) []gjson.Result {
	all := []gjson.Result{d.follow(schema)}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, branch := range all[0].Get(keyword).Array() {
			all = append(all, d.follow(branch))
		}
	}
	return all
}

func (d document) properties() (all []property) {
	required := d.follow(d.root).Get("required").Array()
	for _, branch := range d.branches(d.root) {
		for key, value := range branch.Get("properties").ForEach {
			if !slices.ContainsFunc(all, func(p property) bool { return p.name == key.Str }) {
				all = append(all, property{key.Str, value, slices.ContainsFunc(required, func(name gjson.Result) bool { return name.Str == key.Str })})
			}
		}
	}
	return all
}

func (d document) typed(text string, quoted bool, schema gjson.Result) json.RawMessage {
	return d.value(text, quoted, false, schema)
}

// value makes no list of a list's item, as a schema may refer to itself.
func (d document) value(text string, quoted, item bool, schema gjson.Result) json.RawMessage {
	var types []string
	var items gjson.Result
	for _, branch := range d.branches(schema) {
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
	case may("array") && !item && (!isJSON || !strings.HasPrefix(text, "[")):
		return d.list(text, items)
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

func (d document) list(text string, items gjson.Result) json.RawMessage {
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text = text[1 : len(text)-1]
	}
	values := []json.RawMessage{}
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			values = append(values, d.value(item, false, true, items))
		}
	}
	literal, _ := json.Marshal(values) // each is valid JSON
	return literal
}

// Usage shows how to run a tool, with its optional arguments in brackets.
func Usage(handle string, schema json.RawMessage) string {
	const mostOptional = 6
	var required, optional []string
	for _, p := range (document{gjson.ParseBytes(schema)}).properties() {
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
