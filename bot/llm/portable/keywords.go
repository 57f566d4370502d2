package portable

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxHint = 512
	maxEnum = 500
)

var (
	bounds = []string{"minimum", "maximum"}
	counts = []string{"minLength", "maxLength", "minItems", "maxItems"}
	// Some provider refuses each of these, or some of its values.
	hinted = []string{"format", "pattern", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems", "deprecated"}
)

// readKeywords reads what describes a value without describing its inside.
func (r *reader) readKeywords(s *schema, n *node) {
	s.description = clip(cmp.Or(n.get("description").Str, n.get("title").Str), r.maxDescription)
	for _, name := range bounds {
		if value := n.get(name); value.Type == gjson.Number && len(value.Raw) <= maxHint {
			s.keywords = append(s.keywords, keyword{name, value.Raw})
		}
	}
	for _, name := range counts {
		if _, err := strconv.ParseUint(n.get(name).Raw, 10, 31); err == nil {
			s.keywords = append(s.keywords, keyword{name, n.get(name).Raw})
		}
	}
	if value := n.get("default"); value.Type != gjson.Null && len(value.Raw) <= maxHint {
		s.keywords = append(s.keywords, keyword{"default", compact(value)})
	}
	for _, name := range hinted {
		if value := n.get(name); value.Type != gjson.Null && value.Type != gjson.False && len(value.Raw) <= maxHint {
			s.hint(name + ": " + cmp.Or(value.Str, compact(value)))
		}
	}
	r.readEnum(s, n)
	r.afford(len(s.text()))
	for _, k := range s.keywords {
		r.afford(len(k.name) + len(k.json))
	}
}

// readEnum keeps a list of strings. Gemini takes no other, so the rest become words.
func (r *reader) readEnum(s *schema, n *node) {
	values := n.get("enum").list()
	if constant := n.get("const"); constant.Exists() {
		values = []*node{constant}
	}
	if len(values) > maxEnum {
		return
	}
	var texts, literals []string
	plain := true
	for _, value := range values {
		if !r.afford(len(value.Raw)) {
			return
		}
		literals = append(literals, compact(value))
		if value.Str != "" {
			texts = union(texts, value.Str)
		} else if value.Type != gjson.Null {
			plain = false
		}
	}
	if plain {
		s.enum = texts
	} else {
		s.hint("one of: " + strings.Join(literals, ", "))
	}
}

func compact(n *node) string { return strings.ToValidUTF8(gjson.Get(n.Raw, "@ugly").Raw, "\uFFFD") }

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
