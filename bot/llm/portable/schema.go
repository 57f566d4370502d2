package portable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// schema is the part of JSON Schema that providers agree on.
type schema struct {
	kind        string
	description string
	// hints say in words what the other keywords meant.
	hints      []string
	enum       []string
	keywords   []keyword
	properties []property
	required   []string
	closed     bool
	values     *schema
	items      *schema
	anyOf      []*schema
	// cut marks a schema whose inside was left out, being recursive.
	cut bool
}

type keyword struct{ name, json string }

type property struct {
	name string
	*schema
}

func (s *schema) property(name string) *schema {
	for _, p := range s.properties {
		if p.name == name {
			return p.schema
		}
	}
	return nil
}

func (s *schema) hint(text string) { s.hints = union(s.hints, text) }

// walk visits s and every schema in it.
func (s *schema) walk(visit func(*schema)) {
	if s == nil {
		return
	}
	visit(s)
	for _, p := range s.properties {
		p.walk(visit)
	}
	for _, inner := range append([]*schema{s.values, s.items}, s.anyOf...) {
		inner.walk(visit)
	}
}

func (s *schema) text() string {
	if len(s.hints) == 0 {
		return s.description
	}
	return strings.TrimSpace(s.description + " (" + strings.Join(s.hints, "; ") + ")")
}

func (s *schema) appendTo(out []byte) []byte {
	out = append(out, '{')
	if s.kind != "" {
		out = gjson.AppendJSONString(appendKey(out, "type"), s.kind)
	}
	if text := s.text(); text != "" {
		out = gjson.AppendJSONString(appendKey(out, "description"), text)
	}
	out = appendList(out, "enum", s.enum, gjson.AppendJSONString)
	for _, k := range s.keywords {
		out = append(appendKey(out, k.name), k.json...)
	}
	switch s.kind {
	case "object":
		out = s.appendMembers(out)
	case "array":
		out = cmp.Or(s.items, &schema{}).appendTo(appendKey(out, "items"))
	}
	out = appendList(out, "anyOf", s.anyOf, func(out []byte, choice *schema) []byte { return choice.appendTo(out) })
	return append(out, '}')
}

func (s *schema) appendMembers(out []byte) []byte {
	out = append(appendKey(out, "properties"), '{')
	for _, p := range s.properties {
		out = p.appendTo(appendKey(out, p.name))
	}
	out = append(out, '}')
	// Gemini refuses a required name that is not among the properties.
	required := slices.DeleteFunc(slices.Clone(s.required), func(name string) bool { return s.property(name) == nil })
	out = appendList(out, "required", required, gjson.AppendJSONString)
	if s.values != nil {
		return s.values.appendTo(appendKey(out, "additionalProperties"))
	}
	if s.closed && !s.cut {
		return append(appendKey(out, "additionalProperties"), "false"...)
	}
	return out
}

func appendComma(out []byte) []byte {
	if last := out[len(out)-1]; last == '{' || last == '[' {
		return out
	}
	return append(out, ',')
}

func appendKey(out []byte, key string) []byte {
	return append(gjson.AppendJSONString(appendComma(out), key), ':')
}

func appendList[T any](out []byte, key string, list []T, appendOne func([]byte, T) []byte) []byte {
	if len(list) == 0 {
		return out
	}
	out = append(appendKey(out, key), '[')
	for _, element := range list {
		out = appendOne(appendComma(out), element)
	}
	return append(out, ']')
}
