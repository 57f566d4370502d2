// Package search ranks tools for a query, from what the tools say about themselves.
package search

import "encoding/json"

// Document is what one tool says about itself.
type Document struct {
	Source                   string // the integration's title or name
	Name, Title, Description string
	Schema                   json.RawMessage
}

// Index is immutable and safe for concurrent use.
type Index struct {
	size       int
	vocabulary *vocabulary
	postings   [][]posting // by term
	worth      []float64   // by term
	names      names
}

// New indexes the documents. Search refers to them by their position here.
func New(documents []Document) *Index {
	known := newVocabulary()
	all := analyse(documents, known)
	known.seal()
	postings := invert(all, len(known.isStop))
	return &Index{
		size:       len(documents),
		vocabulary: known,
		postings:   postings,
		worth:      worthOf(postings, len(documents)),
		names:      newNames(documents),
	}
}

// Search returns up to limit matching documents, best first; ties keep the
// order given to New. Documents that keep refuses do not count towards the
// limit. A nil keep accepts all; it is asked at most once per document.
func (x *Index) Search(query string, limit int, keep func(document int) bool) []int {
	if limit <= 0 {
		return nil
	}
	query = clip(query, maxQueryBytes)
	tallies := x.score(x.vocabulary.parse(wordsOf(query)))
	for document, level := range x.names.match(query) {
		tallies[document].exactness = level
	}
	return best(tallies, limit, keep)
}
