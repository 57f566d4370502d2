package yamlfile

import (
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Describe says what a struct's key means.
type Describe func(of reflect.Type, key string) string

// Schema returns the JSON Schema of the files that Read takes into a struct, in their plain
// spelling. The library's own generator knows neither yaml tags, nor choices, nor shorthands.
func Schema[T any](describe Describe) *jsonschema.Schema {
	schema := describe.schema(reflect.TypeFor[T](), nil)
	schema.Schema = "http://json-schema.org/draft-07/schema#" // the newest that all editors know
	return schema
}

func (d Describe) schema(as reflect.Type, choices []string) *jsonschema.Schema {
	if isStructured(as) {
		return &jsonschema.Schema{Types: []string{"object", "array", "string"}}
	}
	switch as.Kind() {
	case reflect.Pointer:
		return d.schema(as.Elem(), choices)
	case reflect.Struct:
		return d.mapping(as)
	case reflect.Slice:
		list := &jsonschema.Schema{Types: []string{"array"}, Items: d.schema(as.Elem(), choices)}
		if fitsOneLine(as) {
			list.Types = append(list.Types, "string")
		}
		return list
	case reflect.Map:
		entry := d.schema(as.Elem(), choices)
		if entry.Types != nil {
			entry.Types = append(entry.Types, "boolean") // as in env: {DEBUG: true}
		}
		return &jsonschema.Schema{Type: "object", AdditionalProperties: entry}
	case reflect.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &jsonschema.Schema{Type: "integer"}
	}
	if len(choices) == 0 {
		return &jsonschema.Schema{Types: []string{"string", "number"}}
	}
	choice := &jsonschema.Schema{}
	for _, word := range choices {
		choice.Enum = append(choice.Enum, word)
	}
	return choice
}

func (d Describe) mapping(as reflect.Type) *jsonschema.Schema {
	nothing := &jsonschema.Schema{Not: &jsonschema.Schema{}}
	mapping := &jsonschema.Schema{Types: []string{"object"}, Properties: map[string]*jsonschema.Schema{}, AdditionalProperties: nothing}
	if isShorthand(as) {
		mapping.Types = append(mapping.Types, "string")
	}
	for _, f := range reflect.VisibleFields(as) {
		key := keyOf(f)
		if key == "" {
			continue
		}
		value := d.schema(f.Type, choicesOf(f))
		value.Description = d(as, key)
		mapping.Properties[key], mapping.PropertyOrder = value, append(mapping.PropertyOrder, key)
		if !strings.Contains(f.Tag.Get("yaml"), "omitempty") {
			mapping.Required = append(mapping.Required, key)
		}
	}
	return mapping
}
