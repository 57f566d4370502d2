package conditions

import (
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

var (
	afterAt = regexp.MustCompile(`@[^\s,;<>"()]*`)
	// named is a recipient with a display name, in which a comma separates nothing.
	named = regexp.MustCompile(`"[^"]*"\s*<`)
)

// outside reports whether recipients, as a text, a list or objects, hold an address in none of
// the domains. A recipient that is no address counts, as nobody knows where it leads.
func outside(recipients, domains ref.Val) ref.Val {
	var own []string
	for all := domains.(traits.Lister).Iterator(); all.HasNext() == types.True; {
		domain, _ := all.Next().Value().(string)
		own = append(own, "@"+strings.ToLower(strings.TrimPrefix(domain, "@")))
	}
	return types.Bool(anyOutside(recipients.Value(), own))
}

func anyOutside(value any, own []string) bool {
	switch v := value.(type) {
	case string:
		parts := strings.FieldsFunc(named.ReplaceAllString(v, "<"), func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
		return slices.ContainsFunc(parts, func(part string) bool { return strings.TrimSpace(part) != "" && !strings.Contains(part, "@") }) ||
			slices.ContainsFunc(afterAt.FindAllString(strings.ToLower(v), -1), func(domain string) bool { return !slices.Contains(own, domain) })
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return anyOutside(item, own) })
	case map[string]any:
		addresses := addressesIn(v)
		return len(addresses) == 0 || anyOutside(addresses, own)
	}
	return true
}

// addressesIn leaves out an object's other texts, such as its name.
func addressesIn(value any) (found []any) {
	switch v := value.(type) {
	case string:
		if strings.Contains(v, "@") {
			return []any{v}
		}
	case []any:
		for _, item := range v {
			found = append(found, addressesIn(item)...)
		}
	case map[string]any:
		for _, item := range v {
			found = append(found, addressesIn(item)...)
		}
	}
	return found
}
