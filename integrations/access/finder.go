package access

import (
	"sync"

	"errand/integrations/search"
)

// finder indexes all of a workspace's tools, when somebody first searches.
type finder struct {
	stocks []*Stock

	once  sync.Once
	index *search.Index
	tools []*Tool
}

func (f *finder) build() {
	var documents []search.Document
	for _, stock := range f.stocks {
		for _, tool := range stock.Tools {
			f.tools = append(f.tools, tool)
			documents = append(documents, search.Document{
				Source: stock.sourceWords(), Name: tool.Name, Title: tool.Title, Description: tool.Description, Schema: tool.Schema,
			})
		}
	}
	f.index = search.New(documents)
}

// Search returns the best matches among the person's tools that keep accepts.
func (v *View) Search(query string, limit int, keep func(*Source, *Tool) bool) []*Tool {
	f := v.snapshot.finder
	f.once.Do(f.build)
	var found []*Tool
	if source, tool := v.Tool(query); tool != nil && keep(source, tool) {
		found = append(found, tool)
	}
	for _, at := range f.index.Search(query, limit-len(found), func(at int) bool {
		source, tool := v.Tool(f.tools[at].Handle)
		return tool != nil && tool.Handle != query && keep(source, tool)
	}) {
		_, tool := v.Tool(f.tools[at].Handle) // its class may depend on the person's account
		found = append(found, tool)
	}
	return found
}
