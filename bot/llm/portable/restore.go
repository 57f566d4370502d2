package portable

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Restore gives renamed keys their original names. Values keep their bytes, and
// keys of free-form objects are left alone. It returns arguments itself when the
// schema has no renamed key or they are not valid JSON.
func (s Shape) Restore(arguments json.RawMessage) json.RawMessage {
	if len(s.originals) == 0 || !json.Valid(arguments) {
		return arguments
	}
	r := restorer{originals: s.originals}
	restored := r.appendValue(nil, gjson.ParseBytes(arguments), []*schema{s.root}, maxNesting)
	if !r.changed {
		return arguments
	}
	return restored
}

type restorer struct {
	originals map[string]string
	changed   bool
}

// appendValue copies a value that one of the schemas describes.
func (r *restorer) appendValue(out []byte, value gjson.Result, schemas []*schema, depth int) []byte {
	if value.Type != gjson.JSON || len(schemas) == 0 || depth == 0 {
		return append(out, value.Raw...)
	}
	for _, s := range schemas {
		schemas = append(slices.Clip(schemas), s.anyOf...)
	}
	if value.IsArray() {
		items := inside(schemas, func(s *schema) *schema { return s.items })
		out = append(out, '[')
		for _, element := range value.Array() {
			out = r.appendValue(appendComma(out), element, items, depth-1)
		}
		return append(out, ']')
	}
	given := value.Map()
	out = append(out, '{')
	value.ForEach(func(key, member gjson.Result) bool {
		described := inside(schemas, func(s *schema) *schema { return s.property(key.Str) })
		original, renamed := r.originals[key.Str]
		// A model that gave both names keeps both: one key twice would hide a value.
		if _, both := given[original]; renamed && !both && len(described) > 0 {
			out, r.changed = appendKey(out, original), true
		} else {
			out = append(append(appendComma(out), key.Raw...), ':')
		}
		if len(described) == 0 {
			described = inside(schemas, func(s *schema) *schema { return s.values })
		}
		out = r.appendValue(out, member, described, depth-1)
		return true
	})
	return append(out, '}')
}

// inside steps into each schema. A cut one stands for all that lies below it,
// where the model goes on using the names that it saw above.
func inside(schemas []*schema, step func(*schema) *schema) (inner []*schema) {
	for _, s := range schemas {
		if next := step(s); next != nil {
			inner = append(inner, next)
		} else if s.cut {
			inner = append(inner, s)
		}
	}
	return inner
}
