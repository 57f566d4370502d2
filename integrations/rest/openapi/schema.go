package openapi

import (
	"cmp"
	"slices"
	"strings"

	"errand/integrations/rest"
)

// A schema is JSON Schema without references. Calls are checked against it,
// so where it cannot say what the document says, it allows more.
type schema struct {
	types       []string
	description string
	// enum, example and the keywords' values are JSON.
	enum       []string
	example    string
	keywords   []keyword
	properties []property
	required   []string
	closed     bool
	values     *schema
	items      *schema
	anyOf      []*schema

	nullable, readOnly, binary bool
}

type keyword struct{ name, value string }

type property struct {
	name string
	*schema
}

func (s *schema) is(kind string) bool { return slices.Contains(s.types, kind) }

func (s *schema) isCompound() bool {
	return s.is("array") || s.is("object") || slices.ContainsFunc(s.anyOf, (*schema).isCompound)
}

func (s *schema) holdsObjects() bool {
	return s.is("object") || s.items != nil && s.items.holdsObjects() || slices.ContainsFunc(s.anyOf, (*schema).holdsObjects)
}

func (s *schema) property(name string) *schema {
	if at := slices.IndexFunc(s.properties, func(p property) bool { return p.name == name }); at >= 0 {
		return s.properties[at].schema
	}
	return nil
}

// writable returns the properties that a request may set, with any that the document requires and forgets to describe.
func (s *schema) writable() []property {
	all := slices.Clone(s.properties)
	for _, name := range s.required {
		if all != nil && s.anyOf == nil && !slices.ContainsFunc(all, func(p property) bool { return p.name == name }) {
			all = append(all, property{name, &schema{}})
		}
	}
	return slices.DeleteFunc(all, func(p property) bool { return p.readOnly })
}

// allFields adds the properties of every choice.
func (s *schema) allFields() []property {
	fields := s.writable()
	for _, choice := range s.anyOf {
		for _, field := range choice.allFields() {
			if at := slices.IndexFunc(fields, func(p property) bool { return p.name == field.name }); at < 0 {
				fields = append(fields, field)
			} else if known := fields[at]; s.property(field.name) == nil && known.String() != field.String() {
				fields[at].schema = &schema{anyOf: []*schema{known.schema, field.schema}, binary: known.binary}
			}
		}
	}
	return fields
}

// merge adds what another part of an allOf says. Where both speak, s is right.
func (s *schema) merge(other *schema) {
	if s.types == nil {
		s.types = other.types
	}
	if s.enum == nil {
		s.enum = other.enum
	}
	if s.anyOf == nil {
		s.anyOf = other.anyOf
	}
	for _, k := range other.keywords {
		if !slices.ContainsFunc(s.keywords, func(own keyword) bool { return own.name == k.name }) {
			s.keywords = append(s.keywords, k)
		}
	}
	// Documents close one part and mean the whole, or close it and extend it anyway.
	s.closed = s.closed && other.properties == nil || other.closed && s.properties == nil
	var inherited []property
	for _, p := range other.properties {
		if own := s.property(p.name); own != nil {
			own.merge(p.schema)
		} else {
			inherited = append(inherited, p)
		}
	}
	s.properties, s.required = append(inherited, s.properties...), slices.Concat(other.required, s.required)
	if s.items != nil && other.items != nil {
		s.items.merge(other.items)
	}
	s.items, s.values = cmp.Or(s.items, other.items), cmp.Or(s.values, other.values)
	s.description, s.example = cmp.Or(s.description, other.description), cmp.Or(s.example, other.example)
	s.nullable, s.readOnly, s.binary = s.nullable || other.nullable, s.readOnly || other.readOnly, s.binary || other.binary
}

// String returns the JSON.
func (s *schema) String() string {
	var members []string
	add := func(name, value string) { members = append(members, `"`+name+`":`+value) }
	list := func(values []string) string { return "[" + strings.Join(values, ",") + "]" }
	types, enum, choices := quoted(s.types), s.enum, written(s.anyOf)
	if s.nullable {
		types, enum, choices = withNull(types, `"null"`), withNull(enum, "null"), withNull(choices, `{"type":"null"}`)
	}
	if len(types) == 1 {
		add("type", types[0])
	} else if types != nil {
		add("type", list(types))
	}
	if s.description != "" {
		add("description", string(rest.Quote(s.description)))
	}
	if enum != nil {
		add("enum", list(enum))
	}
	for _, k := range s.keywords {
		add(k.name, k.value)
	}
	var properties, required []string
	for _, p := range s.writable() {
		properties = append(properties, string(rest.Quote(p.name))+":"+p.String())
	}
	for _, name := range s.required {
		if p := s.property(name); (p == nil || !p.readOnly) && !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	if properties != nil {
		add("properties", "{"+strings.Join(properties, ",")+"}")
	}
	if required != nil {
		add("required", list(quoted(required)))
	}
	if s.values != nil {
		add("additionalProperties", s.values.String())
	} else if s.closed && s.anyOf == nil {
		add("additionalProperties", "false")
	}
	if s.items != nil {
		add("items", s.items.String())
	}
	if choices != nil {
		add("anyOf", list(choices))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func quoted(texts []string) (literals []string) {
	for _, text := range texts {
		literals = append(literals, string(rest.Quote(text)))
	}
	return literals
}

func written(schemas []*schema) (texts []string) {
	for _, s := range schemas {
		if text := s.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

func withNull(values []string, null string) []string {
	if values == nil || slices.Contains(values, null) {
		return values
	}
	return append(slices.Clip(values), null)
}
