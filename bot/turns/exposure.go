package turns

import (
	"encoding/json"
	"slices"
	"strings"

	"errand/approvals"
	"errand/bot/llm"
	"errand/models"
)

// exposure is all that the model has read in this conversation, also what a summary stands for.
func (h history) exposure() approvals.Exposure {
	return approvals.Exposure{
		Sources: slices.DeleteFunc(h.sources(), func(id models.ID) bool { return id == typedInPrivate }),
		Files:   slices.ContainsFunc(h.items, item.hasFiles), Messages: slices.ContainsFunc(h.items, item.quotesOthers), Quoted: h.quotes,
	}
}

func (i item) quotesOthers() bool { return i.Others }

// quotes reports whether a text was there before the model first wrote it. A result that
// only echoes the model's own words does not count, nor does a summary, which the model wrote.
func (h history) quotes(text string) bool {
	escaped, _ := json.Marshal(text) // a string always encodes
	spellings := []string{text, strings.Trim(string(escaped), `"`), strings.ReplaceAll(text, "/", `\/`), strings.ReplaceAll(text, "&", "&amp;")}
	holds := func(words string) bool {
		return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(words, spelling) })
	}
	for _, i := range h.items {
		if holds(i.Text) {
			return i.Role != llm.Assistant && i.Summary == nil
		}
		if slices.ContainsFunc(i.Calls, func(c llm.Call) bool { return holds(respelled(c.Arguments)) }) {
			return false
		}
	}
	return false
}

// respelled undoes the escapes that a model may have chosen.
func respelled(arguments string) string {
	var value any
	if json.Unmarshal([]byte(arguments), &value) != nil {
		return arguments
	}
	plain, _ := json.Marshal(value) // it has just been decoded
	return string(plain)
}
