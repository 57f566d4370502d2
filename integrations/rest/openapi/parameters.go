package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
	"errand/locales"
	"errand/models/yamlfile"
)

// A spot is a place, in the document's words, and a name there.
type spot struct{ in, name string }

// folded makes headers alike that differ in letter case.
func (s spot) folded() spot {
	if s.in == "header" {
		s.name = strings.ToLower(s.name)
	}
	return s
}

type parameter struct {
	spot
	*node
}

// declared returns a path's parameters and then the operation's, which replace those of the same name and place.
func (r *reader) declared(e entry) (all []parameter, err error) {
	own, shared := e.op.get("parameters").items(), e.item.get("parameters").items()
	if len(own)+len(shared) > 2*rest.MaxParameters {
		return nil, locales.E("openapi.too_many_parameters", "Limit", rest.MaxParameters)
	}
	at := map[spot]int{}
	for _, listed := range slices.Concat(shared, own) {
		n, err := r.resolve(listed)
		if err != nil {
			return nil, err
		}
		p := parameter{spot{strings.ToLower(n.get("in").text()), n.get("name").text()}, n}
		if i, known := at[p.folded()]; known {
			all[i] = p
		} else if p.name != "" || p.in == "body" {
			at[p.folded()], all = len(all), append(all, p)
		}
	}
	return all, nil
}

// readParameters takes those outside the body. The path's come first, and so keep their names.
func (d *draft) readParameters(declared []parameter) error {
	for _, name := range rest.PathPlaceholders(d.Path) {
		if slices.ContainsFunc(declared, func(p parameter) bool { return p.spot == spot{"query", name} }) && strings.Contains(d.Path, "={"+name+"}") {
			continue
		}
		at := slices.IndexFunc(declared, func(p parameter) bool { return p.in == "path" && p.name == name })
		if at < 0 {
			at = slices.IndexFunc(declared, func(p parameter) bool { return p.in == "path" && strings.EqualFold(p.name, name) })
		}
		p := parameter{spot: spot{"path", name}}
		if at >= 0 {
			p.node = declared[at].node
		}
		d.add(d.parameter(p, rest.InPath, len(declared)), name)
	}
	for _, p := range declared {
		place := rest.Place(p.in)
		if p.in == "formdata" && !d.takesForm() {
			place = rest.InQuery
		}
		switch {
		case p.in == "path" || p.in == "body" || place == "formdata" || d.credentials[p.folded()]:
		case place == rest.InHeader && (!rest.IsFreeHeader(p.name) || slices.Contains([]string{"accept", "authorization"}, p.folded().name)):
		case slices.Contains(rest.Places, place):
			d.add(d.parameter(p, place, len(declared)), p.name)
		case p.get("required").yes():
			return locales.E("openapi.place", "Name", clip(p.name, 100), "Place", clip(p.in, 100))
		default:
			d.Caveat = locales.T("openapi.left_out", "Name", clip(p.name, 100), "Place", clip(p.in, 100))
		}
	}
	return nil
}

func (d *draft) add(p rest.Parameter, wire string) {
	d.names.Argument(&p, wire)
	d.Parameters = append(d.Parameters, p)
}

// parameter reads one of so many, which share the room for descriptions.
func (d *draft) parameter(p parameter, place rest.Place, of int) rest.Parameter {
	described := cmp.Or(p.get("schema"), p.node) // in Swagger 2.0, a parameter is its own schema
	content := p.get("content").members()
	if len(content) > 0 {
		described = content[0].get("schema")
	}
	budget := parametersBudget / 2 // for a long list of values
	if d.spent > parametersBudget/2 {
		budget = 1 << 10
	}
	s := d.fit(described, budget, false)
	out := s.parameter(place)
	d.spent += len(out.Schema)
	out.Required = p.get("required").yes()
	out.Description = clip(cmp.Or(prose(p.get("description").text()), out.Description), min(1000, max(100, parametersBudget/max(of, 1))))
	if example := exampleOf(p.node); example != nil {
		out.Example = s.exampleText(example.json(maxExample))
	}
	if p.get("deprecated").yes() {
		out.Description = sentences("Deprecated", out.Description)
	}
	if len(content) > 0 && isJSON(content[0].key) {
		out.Style = rest.AsJSON
	} else if s.isCompound() || place == rest.InPath {
		spell(&out, p.node, d.swagger)
	}
	// With one possible value, there is nothing to ask a model.
	if len(s.enum) == 1 && out.Required && !s.isCompound() && place != rest.InPath && out.Style == "" {
		out.Value = gjson.Parse(s.enum[0]).String()
	}
	return out
}

// parameter writes a schema as a mere type where that says all.
func (s *schema) parameter(place rest.Place) rest.Parameter {
	p := rest.Parameter{In: place, Description: s.description, Example: s.exampleText(s.example)}
	bare := *s
	bare.description = ""
	switch text := bare.String(); {
	case text == "{}" && place != rest.InBody:
		p.Type = rest.String
	case len(s.types) == 1 && s.types[0] != "null" && text == `{"type":"`+s.types[0]+`"}`:
		p.Type = rest.Type(s.types[0])
	default:
		p.Schema = yamlfile.JSON(text)
	}
	return p
}

func (s *schema) exampleText(example string) string {
	example = s.literal(example)
	if value := gjson.Parse(example); value.Type == gjson.String && (s.types == nil || slices.Equal(s.types, []string{"string"})) {
		return strings.Map(printable, value.Str)
	}
	return example
}

func exampleOf(n *node) *node {
	examples := n.get("examples")
	if named := examples.members(); len(named) > 0 {
		return cmp.Or(n.get("example"), named[0].get("value"))
	}
	return cmp.Or(n.get("example"), n.get("x-example"), examples.step("0"))
}

var styles = map[string]rest.Style{
	"label": rest.Label, "matrix": rest.Matrix, "deepobject": rest.DeepObject,
	"spacedelimited": rest.SpaceDelimited, "pipedelimited": rest.PipeDelimited,
	"ssv": rest.SpaceDelimited, "pipes": rest.PipeDelimited, "tsv": rest.TabDelimited,
}

// spell sets style and explode where they differ from the defaults.
func spell(p *rest.Parameter, from *node, swagger bool) {
	word := strings.ToLower(cmp.Or(from.get("style"), from.get("collectionFormat")).text())
	if slices.Contains(p.In.Styles(), styles[word]) {
		p.Style = styles[word]
	}
	_, usual := p.Spelling()
	explode := usual
	if stated := from.get("explode"); stated != nil && p.Style != rest.DeepObject {
		explode = stated.yes()
	} else if swagger || from.get("collectionFormat") != nil {
		explode = word == "multi"
	}
	if explode != usual {
		p.Explode = &explode
	}
}
