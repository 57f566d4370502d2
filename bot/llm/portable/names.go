package portable

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxName = 64

var (
	unportable  = regexp.MustCompile(`[^a-zA-Z0-9_.-]+`)
	comparisons = strings.NewReplacer("<=", "_lte", ">=", "_gte", "<", "_lt", ">", "_gt", "!=", "_ne")
)

func isPortable(name string) bool {
	return name != "" && len(name) <= maxName && !unportable.MatchString(name)
}

// rename replaces the property names that a provider would refuse, and returns
// the original of each. A replacement means one thing in the whole schema.
func rename(root *schema) map[string]string {
	taken := map[string]bool{}
	root.walk(func(s *schema) {
		for _, p := range s.properties {
			taken[p.name] = true
		}
	})
	originals, replacements := map[string]string{}, map[string]string{}
	root.walk(func(s *schema) {
		for i, p := range s.properties {
			if isPortable(p.name) {
				continue
			}
			name, known := replacements[p.name]
			if !known {
				name = freeName(p.name, taken)
				taken[name], originals[name], replacements[p.name] = true, p.name, name
			}
			s.properties[i].name = name
			p.hint("stands for " + clip(p.name, maxHint))
			if at := slices.Index(s.required, p.name); at >= 0 {
				s.required[at] = name
			}
		}
	})
	return originals
}

func freeName(original string, taken map[string]bool) string {
	stem := cmp.Or(strings.Trim(unportable.ReplaceAllString(comparisons.Replace(original), "_"), "_"), "field")
	for n, suffix := 2, ""; ; n, suffix = n+1, "_"+strconv.Itoa(n) {
		if name := stem[:min(len(stem), maxName-len(suffix))] + suffix; !taken[name] {
			return name
		}
	}
}
