package search

import (
	"maps"
	"math"
	"slices"

	"github.com/blevesearch/snowballstem/english"
)

const (
	maxQueryBytes  = 4096
	maxQueryWords  = 512
	maxClauses     = 64
	correctedWords = 32 // looking for typos is slow, so only the first words get it
)

const (
	stopWeight    = 0.1
	commonWeight  = 0.5
	synonymWeight = 0.5
)

// A clause is one word of the query. A document earns its best term only, so
// many near misses never add up to more than the word itself.
type clause struct {
	weight  float64
	matches variants
	hints   variants // these order the documents that match, but make none a match
}

// parse turns a query's words into clauses, leaving out those no tool can meet.
func (v *vocabulary) parse(all []string) []clause {
	all = all[:min(len(all), maxQueryWords)]
	hasSubject := slices.ContainsFunc(all, isSubject)
	counts := map[string]int{}
	for _, word := range all {
		counts[word]++
	}
	var clauses []clause
	for at, word := range all {
		if len(clauses) >= maxClauses {
			break
		}
		if at > 0 {
			clauses = v.appendJoined(clauses, all[at-1], word)
		}
		if counts[word] == 0 {
			continue
		}
		c := v.clauseFor(word, hasSubject)
		if len(c.matches) == 0 && at < correctedWords && isSubject(word) {
			c.matches = v.corrections(word)
		}
		c.weight *= math.Sqrt(float64(counts[word]))
		delete(counts, word)
		if len(c.matches)+len(c.hints) > 0 {
			clauses = append(clauses, c)
		}
	}
	return clauses
}

// isSubject tells whether a word may say what a request is about.
func isSubject(word string) bool {
	if stopWords[word] {
		return false
	}
	root := stem(english.Stem, word)
	return !commonStems[root] && sameOperation[root] == nil
}

// appendJoined finds "email" for "e-mail", but not "area" for "are a".
func (v *vocabulary) appendJoined(clauses []clause, first, second string) []clause {
	joined, ok := v.content(first + second)
	if !ok || stopWords[first] && stopWords[second] {
		return clauses
	}
	return append(clauses, clause{weight: 1, matches: variants{joined: 1}})
}

// clauseFor lets vague words match only in a query that has nothing better:
// "get the weather" is no reason to offer get_ticket.
func (v *vocabulary) clauseFor(word string, hasSubject bool) clause {
	if stopWords[word] {
		if t, ok := v.byWord[word]; ok {
			return clause{weight: stopWeight, hints: variants{t: 1}}
		}
		return clause{}
	}
	root := stem(english.Stem, word)
	spelled := v.variantsOf(word, root)
	related := maps.Clone(spelled)
	for _, verb := range sameOperation[root] {
		if t, ok := v.byStem[verb]; ok {
			related.add(t, synonymWeight)
		}
	}
	weight := 1.0
	if commonStems[root] {
		weight, spelled = commonWeight, nil
	}
	if !hasSubject {
		return clause{weight: weight, matches: related}
	}
	maps.DeleteFunc(related, func(t term, weight float64) bool { return spelled[t] == weight })
	return clause{weight: weight, matches: spelled, hints: related}
}
