package rest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// UploadSchema describes an Upload to the model.
const UploadSchema = `{"type":"object","properties":{"name":{"type":"string","description":"File name"},"media_type":{"type":"string"},` +
	`"text":{"type":"string","description":"The content, if it is text"},"base64":{"type":"string","description":"Any other content"}},"additionalProperties":false}`

// Schema returns the JSON Schema of the arguments. It takes no others, as they would go nowhere.
func (e *Endpoint) Schema() json.RawMessage {
	var properties, required []string
	for _, p := range e.Parameters {
		if p.Value != "" {
			continue
		}
		name := string(Quote(p.Name))
		if properties = append(properties, name+":"+p.schema()); p.Required {
			required = append(required, name)
		}
	}
	schema := `{"type":"object","properties":{` + strings.Join(properties, ",") + `}`
	if required != nil {
		schema += `,"required":[` + strings.Join(required, ",") + `]`
	}
	return json.RawMessage(schema + `,"additionalProperties":false}`)
}

func (p Parameter) schema() string {
	own := string(p.Schema)
	switch {
	case own != "":
	case p.Type == File:
		own = UploadSchema
	case p.Type == Array:
		own = `{"type":"array","items":{}}`
	default:
		own = `{"type":"` + string(cmp.Or(p.Type, String)) + `"}`
	}
	var members []string
	for key, value := range gjson.Parse(own).ForEach {
		if key.Str != "description" || p.Description == "" {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	if p.Description != "" {
		members = append(members, `"description":`+string(Quote(p.Description)))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Examples returns the arguments that its parameters suggest, by name.
func (e *Endpoint) Examples() map[string]json.RawMessage {
	known := map[string]json.RawMessage{}
	for _, p := range e.Parameters {
		if known[p.Name] = p.ExampleJSON(); p.Type == File {
			known[p.Name] = json.RawMessage(`{"name":"example.txt","text":"example"}`)
		}
	}
	return known
}

// ExampleJSON returns the example as an argument, or nil.
func (p Parameter) ExampleJSON() json.RawMessage {
	isText := p.Type == String || slices.Contains([]string{`"string"`, `["string","null"]`}, gjson.Get(string(p.Schema), "type").Raw)
	switch {
	case p.Example == "":
		return nil
	case isText || !json.Valid([]byte(p.Example)):
		return Quote(p.Example)
	}
	return json.RawMessage(p.Example)
}
