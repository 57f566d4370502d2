package approvals

import (
	"iter"

	"errand/approvals/policy"
	"errand/integrations/access"
)

// Usable is a tool that a person may call.
type Usable struct {
	*access.Tool
	Source *access.Source
	Ruling policy.Ruling
}

func mayUse(source *access.Source, tool *access.Tool) bool {
	return Rule(source, tool).Effect != policy.Refuse && source.Account.Allows(tool.Scopes)
}

// Tools yields a person's tools by name, without the denied ones and those whose scopes their account lacks.
func Tools(view *access.View) iter.Seq[Usable] {
	return func(yield func(Usable) bool) {
		for _, source := range view.Sources {
			for _, tool := range source.Tools {
				if ruling := Rule(source, tool); ruling.Effect != policy.Refuse && source.Account.Allows(tool.Scopes) && !yield(Usable{tool, source, ruling}) {
					return
				}
			}
		}
	}
}

// Lookup returns one of a person's tools.
func Lookup(view *access.View, handle string) (Usable, bool) {
	source, tool := view.Tool(handle)
	if tool == nil || !mayUse(source, tool) {
		return Usable{}, false
	}
	return Usable{tool, source, Rule(source, tool)}, true
}

// Search returns the person's tools that match a query, best first.
func Search(view *access.View, query string, limit int) []Usable {
	var found []Usable
	for _, tool := range view.Search(query, limit, mayUse) {
		usable, _ := Lookup(view, tool.Handle)
		found = append(found, usable)
	}
	return found
}
