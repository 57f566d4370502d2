package portable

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
