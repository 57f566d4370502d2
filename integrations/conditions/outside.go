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
	afterAt    = regexp.MustCompile(`@[^\s,;<>"()]*`)
	oneAddress = regexp.MustCompile(`^\s*(?:[^<>]*<[^\s<>]+@[^\s<>]+>|\S+@\S+)\s*$`)
	// named is a recipient with a display name, in which a comma separates nothing.
	named = regexp.MustCompile(`"[^"]*"\s*<`)
)

// outside reports whether recipients, as a text, a list or objects, hold an address in none of
// the domains. A recipient that is no address counts, as nobody knows where it leads.
func outside(recipients, domains ref.Val) ref.Val {
	var own []string
	for all := domains.(traits.Lister).Iterator(); all.HasNext() == types.True; {
		domain, _ := all.Next().Value().(string)
		own = append(own, domain)
	}
	return types.Bool(HasOutsider(recipients.Value(), own))
}

// HasOutsider is the function "outside" for a decoded JSON value.
func HasOutsider(recipients any, domains []string) bool {
	var own []string
	for _, domain := range domains {
		own = append(own, "@"+strings.ToLower(strings.TrimPrefix(domain, "@")))
	}
	return anyOutside(recipients, own)
}

func anyOutside(value any, own []string) bool {
	switch v := value.(type) {
	case string:
		parts := strings.FieldsFunc(named.ReplaceAllString(v, "<"), func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
		return slices.ContainsFunc(parts, func(part string) bool { return strings.TrimSpace(part) != "" && !oneAddress.MatchString(part) }) ||
			slices.ContainsFunc(afterAt.FindAllString(strings.ToLower(v), -1), func(domain string) bool { return !slices.Contains(own, domain) })
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return anyOutside(item, own) })
	case map[string]any:
		addresses := addressesIn(v, true)
		return len(addresses) == 0 || anyOutside(addressesIn(v, false), own)
	}
	return true
}

// addressesIn leaves out an object's other texts, and if strict even a name that looks like an address.
func addressesIn(value any, strict bool) (found []any) {
	switch v := value.(type) {
	case string:
		if strings.Contains(v, "@") {
			return []any{v}
		}
	case []any:
		for _, item := range v {
			found = append(found, addressesIn(item, strict)...)
		}
	case map[string]any:
		for key, item := range v {
			if !strict || !strings.HasSuffix(strings.ToLower(key), "name") {
				found = append(found, addressesIn(item, strict)...)
			}
		}
	}
	return found
}
