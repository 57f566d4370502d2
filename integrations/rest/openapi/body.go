package openapi

import (
	"cmp"
	"mime"
	"net/http"
	"slices"
	"strings"

	"errand/integrations/rest"
	"errand/locales"
	"errand/models/yamlfile"
)

const (
	formType      = "application/x-www-form-urlencoded"
	multipartType = "multipart/form-data"
	// A body with more fields is one argument.
	maxFields = 300
)

// essence returns a media type without its parameters.
func essence(mediaType string) string {
	bare, _, _ := strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(bare))
}

func isJSON(mediaType string) bool {
	t := essence(mediaType)
	return strings.HasSuffix(t, "/json") || strings.HasSuffix(t, "+json")
}

func isText(mediaType string) bool {
	t := essence(mediaType)
	return strings.HasPrefix(t, "text/") || slices.ContainsFunc([]string{"xml", "yaml", "ndjson", "jsonl", "graphql", "sql", "jwt"}, func(end string) bool { return strings.HasSuffix(t, end) })
}

// isConcrete reports whether a media type can be sent as it is.
func isConcrete(mediaType string) bool {
	parsed, _, err := mime.ParseMediaType(mediaType)
	return err == nil && strings.Contains(parsed, "/") && !strings.ContainsAny(mediaType, "*\r\n")
}

// effort ranks media types by how easily a model writes them.
func effort(mediaType string) int {
	t := essence(mediaType)
	return slices.Index([]bool{
		t == "application/json", t == "application/merge-patch+json", isJSON(t) && !strings.Contains(t, "json-patch"), isJSON(t),
		t == formType, t == "*/*", t == multipartType, isText(t), !strings.HasPrefix(t, "multipart/"), true,
	}, true)
}

func easiest(mediaTypes []string) string {
	return slices.MinFunc(mediaTypes, func(a, b string) int { return effort(a) - effort(b) })
}

func (d *draft) takesForm() bool { return d.method != http.MethodGet && d.method != http.MethodHead }

// A payload is a request body in the media type that was chosen.
type payload struct {
	mediaType, description    string
	schema, encoding, example *node
	required                  bool
}

func (d *draft) readBody(declared []parameter) error {
	consumes := cmp.Or(d.op.get("consumes"), d.root.get("consumes")).texts()
	if at := slices.IndexFunc(declared, func(p parameter) bool { return p.in == "body" }); at >= 0 {
		p := declared[at]
		if consumes == nil {
			consumes = []string{"application/json"}
		}
		return d.readPayload(payload{mediaType: easiest(consumes), description: p.get("description").text(), schema: p.get("schema"), required: p.get("required").yes()})
	}
	body, err := d.resolve(d.op.get("requestBody"))
	var offered []string
	for _, content := range body.get("content").members() {
		offered = append(offered, content.key)
	}
	if offered == nil {
		d.readFormData(declared, consumes)
		return err
	}
	mediaType := easiest(offered)
	content := body.get("content").get(mediaType)
	return d.readPayload(payload{mediaType, body.get("description").text(), content.get("schema"), content.get("encoding"), exampleOf(content), body.get("required").yes()})
}

// readFormData reads the form of Swagger 2.0.
func (d *draft) readFormData(declared []parameter, consumes []string) {
	consumed := func(wanted string) bool {
		return slices.ContainsFunc(consumes, func(t string) bool { return essence(t) == wanted })
	}
	for _, p := range declared {
		if p.in != "formdata" || !d.takesForm() {
			continue
		}
		field := d.parameter(p, rest.InBody, len(declared))
		d.Body.Type = cmp.Or(d.Body.Type, rest.FormBody)
		if asFile(&field, d.fit(p.node, parametersBudget, false).schema) || consumed(multipartType) && !consumed(formType) {
			d.Body.Type = rest.MultipartBody
		}
		if !d.credentials[p.spot] {
			d.add(field, p.name)
		}
	}
}

func (d *draft) readPayload(p payload) error {
	if _, err := d.resolve(p.schema); err != nil {
		return err
	}
	t := essence(p.mediaType)
	asJSON := isJSON(t) || t == "*/*" || !strings.Contains(t, "/")
	s := d.fit(p.schema, bodyBudget, asJSON)
	switch {
	case t == formType || t == multipartType:
		d.Body.Type = rest.FormBody
		if t == multipartType || slices.ContainsFunc(s.properties, func(field property) bool { return field.binary }) {
			d.Body.Type = rest.MultipartBody
		}
		d.readForm(p, s.schema)
	case strings.HasPrefix(t, "multipart/"):
		return locales.E("openapi.media_type", "Type", clip(t, 100))
	case asJSON && !s.binary:
		d.Body.Type = rest.JSONBody
		d.readJSON(p, s)
	default:
		d.Body.Type = rest.RawBody
		d.readRaw(p, s.schema)
	}
	if isConcrete(p.mediaType) && t != formType && t != multipartType && p.mediaType != d.Body.MediaType() {
		d.Body.ContentType = p.mediaType
	}
	// Without a required body, the usual POST still expects {}.
	d.Body.Optional = !p.required && (d.Body.Type != rest.JSONBody || d.Body.Template != "" || !d.takesForm() || d.method == http.MethodDelete)
	return nil
}

// readJSON makes each field of a plain object an argument, and any other body a single one.
func (d *draft) readJSON(p payload, s *fitted) {
	if fields := s.fields(); len(fields) > 0 && len(fields) <= maxFields && s.anyOf == nil && s.values == nil && s.is("object") {
		for _, field := range fields {
			out := field.parameter
			out.Required = out.Required && (p.required || d.takesForm())
			if example := p.example.get(field.name).json(maxExample); example != "" {
				out.Example = field.exampleText(example)
			}
			d.add(out, field.name)
		}
		return
	}
	whole := s.whole()
	whole.Required, whole.Description = p.required, clip(cmp.Or(prose(p.description), whole.Description), 1000)
	whole.Example = cmp.Or(s.exampleText(p.example.json(maxExample)), whole.Example)
	whole.Name = d.names.Take("body")
	d.Parameters, d.Body.Template = append(d.Parameters, whole), rest.Template("{"+whole.Name+"}")
}

func (d *draft) readForm(p payload, s *schema) {
	fields := s.allFields()
	if len(fields) == 0 && !s.closed || len(fields) > maxFields {
		// Exploded, its members are the fields.
		d.add(rest.Parameter{In: rest.InBody, Type: rest.Object, Style: rest.Form, Description: clip(sentences("The fields of the form", prose(p.description)), 1000)}, "fields")
		return
	}
	for _, field := range fields {
		out, encoding := field.parameter(rest.InBody), p.encoding.get(field.name)
		out.Required = slices.Contains(s.required, field.name)
		partType, _, _ := strings.Cut(encoding.get("contentType").text(), ",")
		switch multipart := d.Body.Type == rest.MultipartBody; {
		case d.credentials[spot{"formdata", field.name}]:
			continue
		case multipart && asFile(&out, field.schema):
		case encoding.get("style") != nil || encoding.get("explode") != nil:
			spell(&out, encoding, false)
		case !multipart && (isJSON(partType) && field.isCompound() || field.holdsObjects()): // which in a part is JSON by itself
			out.Style = rest.AsJSON
		}
		if d.Body.Type == rest.MultipartBody && isConcrete(partType) {
			out.ContentType = partType
		}
		d.add(out, field.name)
	}
}

// asFile makes a parameter a file if its schema is binary. Of a list of files, one can be sent.
func asFile(p *rest.Parameter, s *schema) bool {
	if !s.binary && (s.items == nil || !s.items.binary) {
		return false
	}
	p.Type, p.Schema, p.Example, p.Style, p.Explode = rest.File, "", "", "", nil
	return true
}

func (d *draft) readRaw(p payload, s *schema) {
	out := rest.Parameter{In: rest.InBody, Type: rest.File, Required: p.required, Description: clip(cmp.Or(prose(p.description), s.description), 1000)}
	if isText(p.mediaType) && !s.binary {
		out.Type, out.Description = rest.String, sentences(out.Description, "The whole body, as "+clip(essence(p.mediaType), 100))
		if p.example.startsWith('"') {
			out.Example = clip(p.example.text(), maxExample)
		}
		if s.properties != nil {
			outline := d.fit(p.schema, parametersBudget/4, false).whole()
			out.Description = sentences(out.Description, "Its content follows this schema: "+string(cmp.Or(outline.Schema, yamlfile.JSON("{}"))))
		}
	}
	d.add(out, "body")
}
