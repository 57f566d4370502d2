package rest

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Pick returns the named fields of a response in their places. A list stands for each of its items.
func Pick(value gjson.Result, fields []string) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var parts []string
	for key, inner := range value.ForEach {
		if value.IsArray() {
			parts = append(parts, Pick(inner, fields))
		} else if whole, below := within(key.Str, fields); whole {
			parts = append(parts, key.Raw+":"+inner.Raw)
		} else if below != nil && (inner.Type == gjson.JSON || inner.Type == gjson.Null) {
			parts = append(parts, key.Raw+":"+Pick(inner, below))
		}
	}
	if value.IsArray() {
		return "[" + strings.Join(parts, ",") + "]"
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// within says what the fields take of one member. A key may itself hold dots, as @odata.nextLink does.
func within(key string, fields []string) (whole bool, below []string) {
	for _, field := range fields {
		if rest, ok := strings.CutPrefix(field, key+"."); ok {
			below = append(below, rest)
		}
		whole = whole || field == key
	}
	return whole, below
}

// Has reports whether a response holds a field anywhere. An empty list may.
func Has(value gjson.Result, field string) bool {
	found := value.IsArray() && !value.Get("0").Exists()
	for key, inner := range value.ForEach {
		if whole, below := within(key.Str, []string{field}); found || value.Type != gjson.JSON {
			break
		} else if value.IsArray() {
			found = Has(inner, field)
		} else {
			found = whole || below != nil && Has(inner, below[0])
		}
	}
	return found
}
