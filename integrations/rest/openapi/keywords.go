package openapi

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"errand/integrations/rest"
)

const maxExample = 500

// typeWords has JSON's types, and what people write for them.
var typeWords = map[string]string{
	"string": "string", "integer": "integer", "number": "number", "boolean": "boolean", "array": "array", "object": "object", "null": "null",
	"file": "string", "date": "string", "datetime": "string", "uuid": "string", "text": "string",
	"int": "integer", "long": "integer", "float": "number", "double": "number", "bool": "boolean", "list": "array",
}

// readKeywords reads what describes a value without describing its inside.
func (w *walk) readKeywords(s *schema, n *node, depth int) {
	w.readTypes(s, n)
	room := w.innerText
	if depth <= 1 {
		room = w.outerText
		s.example = exampleOf(n).json(maxExample)
	}
	if room > 0 {
		s.description = clip(prose(clip(cmp.Or(n.get("description"), n.get("title")).text(), 2*room)), room)
	}
	s.readOnly = n.get("readOnly").yes()
	w.readEnum(s, n)
	s.readLimits(n)
	// Generators write {} as the default of any struct, even of a time or of one with required fields.
	if value := s.literal(n.get("default").json(200)); value != "" && value != "{}" && (s.enum == nil || slices.Contains(s.enum, value)) {
		s.keywords = append(s.keywords, keyword{"default", value})
	}
	// A pattern between slashes was written for another engine, and would refuse every value.
	if pattern := n.get("pattern"); pattern.startsWith('"') && !strings.HasPrefix(pattern.text(), "/") && len(pattern.raw) <= 300 {
		s.keywords = append(s.keywords, keyword{"pattern", pattern.raw})
	}
	if format := n.get("format").text(); format != "" && len(format) <= 40 && !slices.Contains([]string{"int32", "int64", "float", "double"}, format) {
		s.keywords = append(s.keywords, keyword{"format", string(rest.Quote(format))})
	}
	for _, name := range []string{"uniqueItems", "deprecated"} {
		if n.get(name).yes() {
			s.keywords = append(s.keywords, keyword{name, "true"})
		}
	}
	if s.description != "" {
		w.left -= len(s.description) + costOfSchema
	}
	for _, k := range s.keywords {
		w.left -= len(k.name) + len(k.value) + len(`"":,`)
	}
}

func (w *walk) readTypes(s *schema, n *node) {
	words := n.get("type").items()
	for _, word := range words[:min(len(words), 10)] {
		written := strings.ToLower(cmp.Or(word.text(), word.raw))
		if kind := typeWords[written]; kind != "" && !s.is(kind) {
			s.types = append(s.types, kind)
		}
		s.binary = s.binary || written == "file"
	}
	s.nullable = n.get("nullable").yes() || n.get("x-nullable").yes()
	if at := slices.Index(s.types, "null"); at >= 0 && len(s.types) > 1 {
		s.types, s.nullable = slices.Delete(s.types, at, at+1), true
	}
	s.nullable = s.nullable && w.nulls
	switch {
	case s.types != nil:
	case n.get("properties").isObject():
		s.types = []string{"object"}
	case n.get("items") != nil:
		s.types = []string{"array"}
	}
	s.binary = s.binary || n.get("format").text() == "binary" || n.get("contentEncoding").text() == "binary" ||
		n.get("contentMediaType").text() == "application/octet-stream" && n.get("contentEncoding") == nil
}

func (w *walk) readEnum(s *schema, n *node) {
	values := n.get("enum").items()
	if constant := n.get("const"); constant != nil {
		values = []*node{constant}
	}
	size := 0
	for _, value := range values {
		w.steps--
		if size += len(value.raw) + 1; size > w.enumBytes {
			s.description = sentences(s.description, "One of "+strconv.Itoa(len(values))+" values, such as "+strings.Join(s.enum[:min(3, len(s.enum))], ", "))
			s.enum = nil
			return
		}
		if value.startsWith('n') {
			s.nullable = w.nulls
		} else if literal := cmp.Or(s.literal(value.json(w.enumBytes)), value.json(w.enumBytes)); !slices.Contains(s.enum, literal) {
			s.enum = append(s.enum, literal)
		}
	}
	w.left -= size
}

// literal returns a value as the schema's type has it, since documents mix up 1 and "1". It returns "" for one that cannot fit.
func (s *schema) literal(text string) string {
	if text == "" || len(s.types) != 1 {
		return text
	}
	value := gjson.Parse(text)
	if value.Type == gjson.String && !s.is("string") && gjson.Valid(value.Str) {
		value = gjson.Parse(value.Str)
	}
	switch {
	case s.is("string") && value.Type != gjson.String && value.Type != gjson.JSON:
		return string(rest.Quote(text))
	case s.is("string") && value.Type == gjson.String, s.is("boolean") && value.IsBool(), s.is("array") && value.IsArray(), s.is("object") && value.IsObject(),
		(s.is("integer") || s.is("number")) && value.Type == gjson.Number:
		return strings.TrimSpace(value.Raw)
	}
	return ""
}

func (s *schema) readLimits(n *node) {
	// A longer number may be one that exact arithmetic would expand.
	number := func(name string) string {
		text := n.get(name).text()
		if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); len(text) <= 30 && len(exponent) <= 3 && gjson.Valid(text) && gjson.Parse(text).Type == gjson.Number {
			return text
		}
		return ""
	}
	for _, names := range [][2]string{{"minimum", "exclusiveMinimum"}, {"maximum", "exclusiveMaximum"}} {
		inclusive, exclusive := number(names[0]), number(names[1])
		if n.get(names[1]).yes() {
			inclusive, exclusive = "", inclusive
		}
		for i, value := range []string{inclusive, exclusive} {
			if value != "" {
				s.keywords = append(s.keywords, keyword{names[i], value})
			}
		}
	}
	if step := number("multipleOf"); gjson.Parse(step).Num > 0 {
		s.keywords = append(s.keywords, keyword{"multipleOf", step})
	}
	for _, name := range []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"} {
		if count, err := strconv.ParseUint(n.get(name).text(), 10, 31); err == nil && count > 0 {
			s.keywords = append(s.keywords, keyword{name, strconv.FormatUint(count, 10)})
		}
	}
}
