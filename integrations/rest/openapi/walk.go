package openapi

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"errand/integrations/rest"
	"errand/locales"
)

const (
	// maxNesting also counts references and combinations, which add no depth.
	maxNesting = 60
	// requiredDepth is how far below a detail's depth the required fields are followed.
	requiredDepth = 4
	costOfSchema  = 20
)

// A walk reads one schema in one detail, until its budget is spent.
type walk struct {
	*library
	detail
	// left counts bytes of the result, and steps the work that may leave none.
	left, steps int
	nulls       bool
	nesting     int
	// open holds the targets of the references being read. Meeting one again is a cycle.
	open   map[*node]bool
	caveat locales.Text
}

func (w *walk) spent() bool { return w.left < 0 || w.steps < 0 }

func (w *walk) read(n *node, depth int) *schema { return w.readPart(n, depth, nil) }

// readPart takes the names that the other parts of an allOf require.
func (w *walk) readPart(n *node, depth int, required []string) *schema {
	s := &schema{}
	if w.steps--; w.spent() || w.nesting >= maxNesting || !n.isObject() {
		return s
	}
	w.nesting++
	defer func() { w.nesting-- }()

	w.readKeywords(s, n, depth)
	parts := n.get("allOf").items()
	for _, part := range append([]*node{n}, parts...) {
		if names := part.get("required"); names.isList() {
			w.steps -= len(names.items())
			required = append(slices.Clip(required), names.texts()...)
		}
	}
	if depth < w.depth+requiredDepth {
		w.readInside(s, n, depth, required)
	}
	if target, err := w.target(n); err != nil {
		w.caveat = locales.T("openapi.caveat", "Cause", err)
	} else if target != nil {
		s.merge(w.readTarget(target, depth, required))
	}
	// A later part refines the earlier ones.
	for _, part := range slices.Backward(parts) {
		s.merge(w.readPart(part, depth, required))
	}
	w.readChoices(s, n, depth)
	return s
}

func (w *walk) readTarget(target *node, depth int, required []string) *schema {
	if w.open[target] {
		s := &schema{}
		w.readKeywords(s, target, depth)
		s.description = "Nests: shaped like the enclosing " + clip(cmp.Or(target.key, "value"), 100)
		w.left -= len(s.description)
		return s
	}
	w.open[target] = true
	defer delete(w.open, target)
	return w.readPart(target, depth, required)
}

// isReadOnly saves reading what no request can hold.
func (w *walk) isReadOnly(n *node) bool {
	target, _ := w.target(n)
	return cmp.Or(n.get("readOnly"), target.get("readOnly")).yes()
}

// isMark reports whether a field may be what tells one choice from the others.
func isMark(n *node) bool {
	values := len(n.get("enum").items())
	return n.get("const") != nil || values == 1 || n.key == "type" && values > 0
}

func (w *walk) readInside(s *schema, n *node, depth int, required []string) {
	if names := n.get("required"); names.isList() {
		s.required = names.texts()
		w.left -= len(strings.Join(s.required, `","`))
	}
	complete := true
	for _, p := range n.get("properties").members() {
		ownMark := p.get("required").yes() // as JSON Schema once had it
		switch w.steps--; {
		case w.spent():
			return
		case p.raw == "false" || s.property(p.key) != nil:
			continue
		case w.isReadOnly(p):
			w.steps -= costOfSchema
			s.properties = append(s.properties, property{p.key, &schema{readOnly: true}})
		case depth >= w.depth && !ownMark && !slices.Contains(required, p.key) && !isMark(p):
			complete = false
		default:
			w.left -= len(p.key) + costOfSchema
			s.properties = append(s.properties, property{p.key, w.read(p, depth+1)})
		}
		if ownMark {
			s.required = append(s.required, p.key)
		}
	}
	further, patterns := n.get("additionalProperties"), n.get("patternProperties").members()
	switch {
	case patterns != nil || further.yes() || further.isObject() && !complete:
		s.values = &schema{}
	case further.isObject():
		w.left -= 2 * costOfSchema
		s.values = w.read(further, depth+1)
	default:
		s.closed = further.text() == "false" && complete
	}
	items := n.get("items")
	if tuple := n.get("prefixItems"); tuple != nil || items.isList() {
		s.items = &schema{}
		w.offer(s.items, slices.Concat(tuple.items(), items.items()), nil, depth)
	} else if items != nil {
		w.left -= costOfSchema
		s.items = w.read(items, depth)
	}
	// Documents often give a list the values that they mean for its items.
	if s.is("array") && s.enum != nil && s.enum[0][0] != '[' {
		s.items = cmp.Or(s.items, &schema{})
		for i, value := range s.enum {
			s.enum[i] = cmp.Or(s.items.literal(value), value)
		}
		s.items.merge(&schema{enum: s.enum})
		s.enum = nil
	}
}

// readChoices reads oneOf as anyOf: once details are left out, more than one choice may fit.
func (w *walk) readChoices(s *schema, n *node, depth int) {
	choices := cmp.Or(n.get("oneOf"), n.get("anyOf")).items()
	if len(choices) > 0 && (depth <= w.depth && w.depth > 0 || len(choices) <= 3) {
		w.offer(s, choices, n.get("discriminator"), depth)
	}
}

func (w *walk) offer(s *schema, choices []*node, discriminator *node, depth int) {
	var offered []*schema
	for _, n := range choices {
		if w.left -= costOfSchema; w.spent() {
			return
		}
		choice := w.read(n, depth)
		w.discriminate(choice, n, discriminator)
		if slices.Equal(choice.types, []string{"null"}) {
			s.nullable = w.nulls
		} else {
			offered = append(offered, choice)
		}
	}
	switch {
	case len(offered) == 1:
		s.merge(offered[0])
	case len(offered) > 1 && !slices.ContainsFunc(offered, func(choice *schema) bool { return len(choice.enum) != 1 || choice.isCompound() }):
		s.enum = nil
		var meanings []string
		for _, choice := range offered {
			if s.enum = append(s.enum, choice.enum[0]); choice.description != "" {
				meanings = append(meanings, choice.enum[0]+": "+clip(choice.description, 80))
			}
		}
		s.description = sentences(s.description, strings.Join(meanings, "; "))
	default:
		s.anyOf = offered
	}
}

// discriminate gives a choice the value that selects it, which documents leave to the mapping.
func (w *walk) discriminate(choice *schema, n, discriminator *node) {
	name, reference := discriminator.get("propertyName").text(), n.get("$ref").text()
	mark := choice.property(name)
	if mark == nil || len(mark.enum) == 1 || reference == "" || !mark.is("string") {
		return
	}
	var values []string
	for _, mapped := range discriminator.get("mapping").members() {
		if w.steps--; path.Base(mapped.text()) == path.Base(reference) {
			values = append(values, string(rest.Quote(mapped.key)))
			w.left -= len(mapped.key)
		}
	}
	if values != nil {
		mark.enum = values
	}
}
