package surface

import (
	"slices"
	"strings"
)

// WithoutValues makes a text fit for the log. It goes word by word, as an
// error may quote a key without the prefix that it was pasted with.
func WithoutValues(text string, values map[string]string) string {
	var words []string
	for _, value := range values {
		words = append(words, strings.Fields(value)...)
	}
	// A short word must not break up a longer one that holds it.
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, word := range words {
		text = strings.ReplaceAll(text, word, "•")
	}
	return text
}
