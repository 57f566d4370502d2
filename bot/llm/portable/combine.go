package portable

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// narrow makes s also say what other says, as allOf and $ref ask.
func (s *schema) narrow(other *schema) {
	s.description = cmp.Or(s.description, other.description)
	s.hints = union(s.hints, other.hints...)
	for _, k := range other.keywords {
		if !slices.ContainsFunc(s.keywords, func(own keyword) bool { return own.name == k.name }) {
			s.keywords = append(s.keywords, k)
		}
	}
	if s.kind == "" && len(s.anyOf) == 0 {
		s.kind = other.kind
	}
	if s.kind == "" {
		s.required = union(s.required, other.required...)
	}
	s.takeInside(other)
	if len(s.anyOf) == 0 {
		s.offer(other.anyOf)
	} else if other.kind == "object" {
		s.makePlainObject()
		s.takeInside(other)
	}
}

// offer makes s a choice, in the plainest form that loses no option.
func (s *schema) offer(choices []*schema) {
	choices = distinct(choices)
	if rest := slices.DeleteFunc(slices.Clone(choices), isNull); len(rest) > 0 && len(rest) < len(choices) {
		s.hint("may be null")
		choices = rest
	}
	switch {
	case len(choices) == 0:
	case len(choices) == 1:
		s.narrow(choices[0])
	case s.kind == "object":
		s.flatten(choices)
	case !slices.ContainsFunc(choices, func(c *schema) bool { return len(c.enum) == 0 }):
		s.mergeEnums(choices)
	case s.kind == "":
		s.anyOf = choices
	case s.kind == "array" && s.items == nil:
		s.items = &schema{}
		s.items.offer(itemsOf(choices))
	}
}

func (s *schema) mergeEnums(choices []*schema) {
	s.kind = "string"
	for _, choice := range choices {
		s.enum = union(s.enum, choice.enum...)
		if text := choice.text(); text != "" {
			s.hint(strings.Join(choice.enum, ", ") + ": " + text)
		}
	}
}

// flatten gives an object the properties of all its variants, and requires what they all do.
func (s *schema) flatten(variants []*schema) {
	variants = slices.DeleteFunc(variants, func(v *schema) bool { return v.kind != "object" && v.kind != "" })
	if len(variants) == 0 {
		return
	}
	s.addOptional(variants...)
	common := slices.Clone(variants[0].required)
	var sets []string
	for _, variant := range variants {
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(variant.required, name) })
		sets = union(sets, cmp.Or(strings.Join(variant.required, " + "), "nothing"))
	}
	s.required = union(s.required, common...)
	if len(sets) > 1 {
		s.hint("needs one of: " + strings.Join(sets, " | "))
	}
}

// addOptional adds the variants' properties. One that several define becomes a choice.
func (s *schema) addOptional(variants ...*schema) {
	var names []string
	definitions := map[string][]*schema{}
	for _, variant := range variants {
		s.cut = s.cut || variant.cut
		for _, p := range variant.properties {
			names, definitions[p.name] = union(names, p.name), append(definitions[p.name], p.schema)
		}
	}
	for _, name := range names {
		if own := s.property(name); own == nil {
			merged := &schema{}
			merged.offer(definitions[name])
			s.properties = append(s.properties, property{name, merged})
		} else if own.kind == "" && len(own.anyOf) == 0 {
			own.offer(definitions[name])
		}
	}
}

// makePlainObject is for the root, where providers take no choice and no other type.
func (s *schema) makePlainObject() {
	variants := s.anyOf
	s.kind, s.anyOf, s.enum, s.keywords = "object", nil, nil, nil
	s.flatten(variants)
}

// distinct lifts nested choices and drops repeats.
func distinct(choices []*schema) []*schema {
	var kept []*schema
	var seen [][]byte
	for _, choice := range choices {
		lifted := choice.anyOf
		if len(lifted) == 0 {
			lifted = []*schema{choice}
		}
		for _, one := range lifted {
			form := append(one.appendTo(nil), strings.Join(one.required, ",")...)
			if !slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(form, other) }) {
				kept, seen = append(kept, one), append(seen, form)
			}
		}
	}
	return kept
}

func isNull(s *schema) bool { return s.kind == "null" }

func itemsOf(arrays []*schema) (items []*schema) {
	for _, array := range arrays {
		if array.items != nil {
			items = append(items, array.items)
		}
	}
	return items
}

func union(list []string, more ...string) []string {
	for _, element := range more {
		if !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}
