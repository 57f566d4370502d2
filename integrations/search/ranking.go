package search

import (
	"cmp"
	"slices"
)

type match struct {
	document  int
	exactness exactness
	score     float32
}

func bestFirst(a, b match) int {
	return cmp.Or(cmp.Compare(b.exactness, a.exactness), cmp.Compare(b.score, a.score), cmp.Compare(a.document, b.document))
}

// best picks the top matches in one pass, as thousands may match and few are
// wanted. keep is only asked about documents that could still make the list.
func best(tallies []tally, limit int, keep func(document int) bool) []int {
	var shortlist []match
	trim := func() {
		slices.SortFunc(shortlist, bestFirst)
		shortlist = shortlist[:min(limit, len(shortlist))]
	}
	var cutoff match
	for document, t := range tallies {
		if !t.matched && t.exactness == notNamed {
			continue
		}
		candidate := match{document, t.exactness, t.score()}
		if bestFirst(candidate, cutoff) > 0 || keep != nil && !keep(document) {
			continue
		}
		shortlist = append(shortlist, candidate)
		if len(shortlist)/2 >= limit {
			trim()
			cutoff = shortlist[limit-1]
		}
	}
	trim()
	var documents []int
	for _, m := range shortlist {
		documents = append(documents, m.document)
	}
	return documents
}
