// Package search ranks tools for a query, from what the tools say about themselves.
package search

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Document is what one tool says about itself.
type Document struct {
	Source                   string // the integration's title or name
	Name, Title, Description string
	Schema                   json.RawMessage
}

// Index is immutable and safe for concurrent use.
type Index struct {
	size     int
	postings map[string][]int
}

// New indexes the documents.
func New(documents []Document) *Index {
	index := &Index{size: len(documents), postings: map[string][]int{}}
	for at, d := range documents {
		for run := range runs(clip(d.Source+" "+d.Name+" "+d.Title+" "+d.Description, 4096)) {
			for _, word := range words(run) {
				index.postings[word] = append(index.postings[word], at)
			}
		}
	}
	return index
}

// Search returns the positions of up to limit matching documents, best first.
func (x *Index) Search(query string, limit int, keep func(document int) bool) []int {
	scores := make([]float64, x.size)
	for run := range runs(clip(query, 4096)) {
		for _, word := range words(run) {
			for _, document := range x.postings[word] {
				scores[document] += 1 / float64(len(x.postings[word]))
			}
		}
	}
	var found []int
	for document, score := range scores {
		if score > 0 && (keep == nil || keep(document)) {
			found = append(found, document)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return found[:min(len(found), max(limit, 0))]
}
