package llmfake

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"
)

var (
	propertyKey = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)
	schemaTypes = []string{"object", "array", "string", "integer", "number", "boolean", "null"}
)

// CheckSchema says why some provider would refuse a tool's schema.
func CheckSchema(schema json.RawMessage) error {
	root := gjson.ParseBytes(schema)
	if !json.Valid(schema) || root.Get("type").Str != "object" || !root.Get("properties").IsObject() {
		return errors.New("the root must have type object and properties")
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
		if root.Get(keyword).Exists() {
			return fmt.Errorf("%s is not supported at the top level", keyword)
		}
	}
	return checkSubschema(root)
}

func checkSubschema(schema gjson.Result) error {
	keywords := schema.Map()
	kind, properties := keywords["type"], keywords["properties"].Map()
	switch {
	case !schema.IsObject():
		return fmt.Errorf("%s is not a schema", schema.Raw)
	case keywords["$ref"].Exists():
		return errors.New("$ref is not supported")
	case kind.Exists() && !slices.Contains(schemaTypes, kind.Str):
		return fmt.Errorf("%s is not a type", kind.Raw)
	case kind.Str == "array" && !keywords["items"].IsObject():
		return errors.New("array schema missing items")
	case keywords["required"].IsBool() || keywords["exclusiveMinimum"].IsBool() || keywords["exclusiveMaximum"].IsBool():
		return errors.New("the schema is not of draft 2020-12")
	}
	for _, value := range keywords["enum"].Array() {
		if value.Str == "" {
			return fmt.Errorf("the enum value %s is empty or not a string", value.Raw)
		}
	}
	for _, name := range keywords["required"].Array() {
		if _, ok := properties[name.Str]; !ok {
			return fmt.Errorf("the required property %s is not defined", name.Raw)
		}
	}
	inner := slices.Concat(keywords["anyOf"].Array(), keywords["oneOf"].Array(), keywords["allOf"].Array(), keywords["items"].Array())
	if values := keywords["additionalProperties"]; values.IsObject() {
		inner = append(inner, values)
	}
	for key, property := range properties {
		if !propertyKey.MatchString(key) {
			return fmt.Errorf("the property key %q does not match %s", key, propertyKey)
		}
		inner = append(inner, property)
	}
	for _, one := range inner {
		if err := checkSubschema(one); err != nil {
			return err
		}
	}
	return nil
}
