package forms

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// shape is a schema, followed by the ones that it merely stands for.
type shape []gjson.Result

// shapeOf looks through references, and through "this or null".
func shapeOf(root, schema gjson.Result) (s shape) {
	const mostHops = 8
	for ; schema.IsObject() && len(s) < mostHops; schema = standsFor(root, schema) {
		s = append(s, schema)
	}
	return s
}

func standsFor(root, schema gjson.Result) gjson.Result {
	if pointer, local := strings.CutPrefix(schema.Get(`\$ref`).Str, "#/"); local {
		for step := range strings.SplitSeq(pointer, "/") {
			step, _ = url.PathUnescape(step) // a broken one leads nowhere
			root = child(root, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		return root
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if rest := slices.DeleteFunc(schema.Get(keyword).Array(), isNull); len(rest) == 1 {
			return rest[0]
		}
	}
	return gjson.Result{}
}

func isNull(schema gjson.Result) bool { return schema.Get("type").Str == "null" }

// child takes any key, which a gjson path does not.
func child(object gjson.Result, key string) gjson.Result {
	if object.IsObject() {
		for name, value := range object.ForEach {
			if name.Str == key {
				return value
			}
		}
	}
	return gjson.Result{}
}

func (s shape) get(keyword string) gjson.Result {
	for _, schema := range s {
		if value := schema.Get(keyword); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

// kind is the only type besides null, if there is just one.
func (s shape) kind() string {
	if types := slices.DeleteFunc(s.get("type").Array(), func(t gjson.Result) bool { return t.Str == "null" }); len(types) == 1 {
		return types[0].Str
	}
	return ""
}

func (s shape) requires(key string) bool {
	return slices.ContainsFunc(s.get("required").Array(), func(name gjson.Result) bool { return name.Str == key })
}

// isOpen reports whether it expects keys that it does not name.
func (s shape) isOpen() bool {
	return slices.ContainsFunc([]string{"additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf"}, func(keyword string) bool {
		return s.get(keyword).Exists() && s.get(keyword).Type != gjson.False
	})
}

// choice is one of the values that a schema lists.
type choice struct {
	value gjson.Result
	label string
}

func (s shape) choices() (all []choice) {
	add := func(value gjson.Result, title string) {
		if value.Type != gjson.Null {
			all = append(all, choice{value, cmp.Or(strings.TrimSpace(title), strings.TrimSpace(value.Str), value.Raw)})
		}
	}
	titles := s.get("enumNames").Array()
	for at, value := range s.get("enum").Array() {
		if at < len(titles) {
			add(value, titles[at].Str)
		} else {
			add(value, "")
		}
	}
	if all != nil {
		return all
	}
	for _, variant := range slices.Concat(s.get("oneOf").Array(), s.get("anyOf").Array()) {
		if !variant.Get("const").Exists() && !isNull(variant) {
			return nil
		}
		add(variant.Get("const"), variant.Get("title").Str)
	}
	return all
}
