package portable

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"
)

const (
	// maxNesting also counts references and combinations, which add no depth to the result.
	maxNesting = 48
	// costOfSchema is about the bytes of `{"type":"string"}` with its punctuation.
	costOfSchema = 24
)

var kinds = []string{"object", "array", "string", "integer", "number", "boolean", "null"}

// A reader turns nodes into schemas until its budget is spent.
type reader struct {
	document       *node
	left           int
	maxDescription int
	nesting        int
	// open holds the targets of the references being read, to notice recursion.
	open map[*node]bool
}

// afford charges for work, and reports whether to go on.
func (r *reader) afford(cost int) bool {
	r.left -= cost
	return r.left > 0
}

// read describes n and the given number of levels inside it.
func (r *reader) read(n *node, depth int) *schema {
	if !r.afford(costOfSchema) || r.nesting >= maxNesting || !n.IsObject() {
		return &schema{}
	}
	r.nesting++
	defer func() { r.nesting-- }()

	s := &schema{}
	r.readKeywords(s, n)
	r.readInside(s, n, depth)
	r.readKind(s, n)
	if reference := n.get("$ref").Str; reference != "" && r.afford(len(reference)) {
		s.narrow(r.readReference(reference, depth))
	}
	for _, part := range r.readAll(n.get("allOf"), depth) {
		s.narrow(part)
	}
	s.offer(r.readAll(n.get("anyOf"), depth))
	s.offer(r.readAll(n.get("oneOf"), depth))
	for _, branch := range []*node{n.get("then"), n.get("else")} {
		if branch.IsObject() && s.kind == "object" {
			s.addOptional(r.read(branch, depth))
		}
	}
	return s
}

func (r *reader) readAll(list *node, depth int) []*schema {
	var all []*schema
	for _, n := range list.list() {
		if r.left <= 0 {
			break
		}
		all = append(all, r.read(n, depth))
	}
	return all
}

func (r *reader) readReference(reference string, depth int) *schema {
	target := r.document.follow(reference)
	if r.open[target] {
		s := &schema{cut: true, hints: []string{"nests: same shape as the enclosing value"}}
		r.readKind(s, target)
		return s
	}
	r.open[target] = true
	defer delete(r.open, target)
	return r.read(target, depth)
}

// readKind settles on one type. A list of several becomes a choice between them.
func (r *reader) readKind(s *schema, n *node) {
	declared := n.get("type")
	var listed []string
	for _, kind := range append([]*node{declared}, declared.list()[:min(len(kinds), len(declared.list()))]...) {
		if slices.Contains(kinds, kind.Str) {
			listed = union(listed, kind.Str)
		}
	}
	switch {
	case len(listed) > 1:
		choices := make([]*schema, len(listed))
		for i, kind := range listed {
			choices[i] = &schema{kind: kind}
			choices[i].takeInside(s)
		}
		r.afford(costOfSchema * len(choices))
		*s = schema{description: s.description, hints: s.hints, keywords: s.keywords}
		s.offer(choices)
	case len(listed) == 1:
		s.kind = listed[0]
	case n.get("properties").IsObject() || n.get("additionalProperties").IsObject():
		s.kind = "object"
	case n.get("items").Exists() || n.get("prefixItems").Exists():
		s.kind = "array"
	case len(s.enum) > 0:
		s.kind = "string"
	}
	if s.kind != "string" {
		s.enum = nil
	}
}

func (r *reader) readInside(s *schema, n *node, depth int) {
	properties, values, items := n.get("properties"), n.get("additionalProperties"), n.get("items")
	if tuple := n.get("prefixItems"); tuple.IsArray() {
		items = tuple
	}
	if depth == 0 {
		return
	}
	for _, p := range properties.list() {
		if !r.afford(len(p.key)) || !properties.IsObject() {
			break
		}
		if p.Type == gjson.False {
			continue
		}
		s.properties = append(s.properties, property{p.key, r.read(p, depth-1)})
		if p.get("required").Type == gjson.True { // draft 3
			s.required = union(s.required, p.key)
		}
	}
	for _, name := range n.get("required").list() {
		if !r.afford(costOfSchema + len(name.Raw)) {
			break
		}
		s.required = union(s.required, name.Str)
	}
	patterns := n.get("patternProperties").list()
	s.closed = values.Type == gjson.False && len(patterns) == 0
	if values.IsObject() {
		s.values = r.read(values, depth-1)
	} else if len(patterns) == 1 {
		s.values = r.read(patterns[0], depth-1)
	}
	if items.IsArray() {
		s.items = &schema{}
		s.items.offer(r.readAll(items, depth-1))
	} else if items.IsObject() {
		s.items = r.read(items, depth-1)
	}
}

// takeInside copies from other what belongs to the kind of s.
func (s *schema) takeInside(other *schema) {
	s.cut = s.cut || other.cut
	switch s.kind {
	case "string":
		if len(s.enum) == 0 {
			s.enum = other.enum
		}
	case "array":
		s.items = cmp.Or(s.items, other.items)
	case "object":
		for _, p := range other.properties {
			if own := s.property(p.name); own != nil {
				own.narrow(p.schema)
			} else {
				s.properties = append(s.properties, p)
			}
		}
		s.required = union(s.required, other.required...)
		s.values = cmp.Or(s.values, other.values)
		s.closed = s.closed || other.closed
	}
}
