package search

import "strings"

// exactness says how surely a query is a tool's name. It outranks any score.
type exactness int8

const (
	notNamed      exactness = iota
	unknownPrefix           // "gh_create_issue", where the source is "GitHub"
	sameWords               // "create issue", "github.createIssue"
	withSource              // "github_create_issue"
	verbatim                // "create_issue"
)

type named struct {
	document     int32
	name, source string // the source as a key
}

// names finds tools by key: a name's words, folded and run together.
type names map[string][]named

func newNames(documents []Document) names {
	all := make(names, len(documents))
	sourceKeys := map[string]string{}
	for at, document := range documents {
		source, ok := sourceKeys[document.Source]
		if !ok {
			source = keyOf(document.Source)
			sourceKeys[document.Source] = source
		}
		key := keyOf(document.Name)
		all[key] = append(all[key], named{int32(at), document.Name, source})
	}
	return all
}

func keyOf(name string) string {
	return strings.Join(wordsOf(clip(name, maxNameBytes)), "")
}

// match finds the tools that the whole query names.
func (all names) match(query string) map[int32]exactness {
	query = strings.TrimSpace(query)
	if query == "" || len(query) > 2*maxNameBytes {
		return nil
	}
	found := map[int32]exactness{}
	parts := wordsOf(query)
	for cut := range max(1, len(parts)) {
		prefix := strings.Join(parts[:cut], "")
		for _, tool := range all[strings.Join(parts[cut:], "")] {
			if level := tool.exactness(query, prefix); level != notNamed {
				found[tool.document] = level
			}
		}
	}
	return found
}

// exactness rates a query whose words are prefix, then those of the tool's name.
func (tool named) exactness(query, prefix string) exactness {
	qualified := strings.HasSuffix(query, "_"+tool.name)
	switch {
	case query == tool.name:
		return verbatim
	case qualified && prefix == tool.source:
		return withSource
	case keyOf(tool.name) == "":
		return notNamed
	case prefix == "", prefix == tool.source:
		return sameWords
	case qualified && !strings.Contains(query, " "):
		return unknownPrefix
	}
	return notNamed
}
