package openapi

import (
	"slices"

	"errand/integrations/rest"
	"errand/locales"
)

// About how many bytes of schema an operation gets.
const (
	bodyBudget       = 32 << 10
	parametersBudget = 16 << 10
)

// A detail says how much of a schema is kept. Below depth, only what is required or marks a choice is.
type detail struct{ depth, outerText, innerText, enumBytes int }

// A schema gets the first that fits its budget.
var details = []detail{
	{12, 1000, 1000, 8000}, {8, 500, 160, 4000}, {5, 300, 80, 2000}, {5, 300, 0, 1000},
	{3, 200, 0, 500}, {2, 200, 0, 500}, {1, 200, 0, 500}, {1, 0, 0, 100}, {0, 200, 0, 100},
}

type schemaKey struct {
	node   *node
	budget int
	nulls  bool
}

// fitted is a schema within its budget. Operations share it, and the texts that are made from it.
type fitted struct {
	*schema
	caveat   locales.Text
	asFields []field
	asWhole  *rest.Parameter
}

type field struct {
	name string
	*schema
	parameter rest.Parameter
}

// fit reads a schema. Only JSON can carry nulls.
func (d *draft) fit(n *node, budget int, nulls bool) *fitted {
	if target, _ := d.target(n); target != nil && len(n.members()) == 1 {
		n = target
	}
	key := schemaKey{n, budget, nulls}
	f := d.schemas[key]
	if f == nil {
		f = &fitted{}
		for _, detail := range details {
			w := walk{library: d.library, detail: detail, left: budget, steps: budget, nulls: nulls, open: map[*node]bool{n: true}}
			if f.schema, f.caveat = w.read(n, 0), w.caveat; !w.spent() {
				break
			}
			f.schema = &schema{}
		}
		d.schemas[key] = f
	}
	if d.Caveat.IsZero() {
		d.Caveat = f.caveat
	}
	return f
}

func (f *fitted) fields() []field {
	if f.asFields == nil {
		for _, p := range f.writable() {
			out := p.parameter(rest.InBody)
			out.Required = slices.Contains(f.required, p.name)
			f.asFields = append(f.asFields, field{p.name, p.schema, out})
		}
	}
	return f.asFields
}

func (f *fitted) whole() rest.Parameter {
	if f.asWhole == nil {
		f.asWhole = new(f.parameter(rest.InBody))
	}
	return *f.asWhole
}
