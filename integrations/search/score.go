package search

import "math"

// prominencePower sets how much a term gains from standing in names and short
// summaries, as subjects do, and not in passing.
const prominencePower = 0.7

// worthOf rates each term by its rarity (BM25's idf) and its prominence.
func worthOf(postings [][]posting, documents int) []float64 {
	const ordinary = 1 / (1 + saturation) // one mention in a summary of usual length
	worth := make([]float64, len(postings))
	for t, list := range postings {
		holders := float64(len(list))
		strength := ordinary // a prior, so that one holder does not decide alone
		for _, p := range list {
			strength += float64(p.strength)
		}
		rarity := math.Log(1 + (float64(documents)-holders+0.5)/(holders+0.5))
		worth[t] = rarity * math.Pow(strength/(holders+1)/ordinary, prominencePower)
	}
	return worth
}

// tally is one document's running score. The latest clause is kept apart until
// the next begins, so the sum does not depend on the order of its variants.
type tally struct {
	settled, latest float32
	clause          uint8
	matched         bool
	exactness       exactness
}

func (t tally) score() float32 { return t.settled + t.latest }

func (x *Index) score(clauses []clause) []tally {
	tallies := make([]tally, x.size)
	for at, c := range clauses {
		ceiling := x.ceiling(c)
		credit := func(found variants, matched bool) {
			for t, weight := range found {
				worth := float32(c.weight * weight * min(ceiling, x.worth[t]))
				creditHolders(tallies, x.postings[t], uint8(at), worth, matched)
			}
		}
		credit(c.matches, true)
		credit(c.hints, false)
	}
	return tallies
}

// ceiling is the worth of the word itself, which no rarer variant may exceed.
func (x *Index) ceiling(c clause) float64 {
	for _, found := range []variants{c.matches, c.hints} {
		for t, weight := range found {
			if weight == 1 {
				return x.worth[t]
			}
		}
	}
	return math.Inf(1)
}

func creditHolders(tallies []tally, holders []posting, clause uint8, worth float32, matched bool) {
	for _, p := range holders {
		t := &tallies[p.document]
		if t.clause != clause {
			t.settled, t.latest, t.clause = t.score(), 0, clause
		}
		t.latest = max(t.latest, worth*p.strength)
		t.matched = t.matched || matched
	}
}
