package search

import (
	"bytes"
	"strings"

	"github.com/blevesearch/snowballstem/german"
)

// How much a related word counts, where the word itself counts 1.
const (
	germanWeight   = 0.7
	compoundWeight = 0.6 // a part of a word whose other part is a word too
	fragmentWeight = 0.4 // any other start or end of a word
)

// Shorter pieces turn up inside unrelated words.
const (
	minPart      = 4
	minInnerPart = 5
	minOtherPart = 3
)

const maxLongerWords = 48

// variants are the terms that may stand for one query word, with their weights.
type variants map[term]float64

func (found variants) add(t term, weight float64) {
	if weight > found[t] {
		found[t] = weight
	}
}

// variantsOf takes a word and its English stem.
func (v *vocabulary) variantsOf(word, root string) variants {
	found := variants{}
	if t, ok := v.byStem[root]; ok {
		found.add(t, 1)
	}
	if classOf([]rune(word)[0]) != lower {
		return found // part of a number is another number
	}
	if germanStem := stem(german.Stem, word); len(germanStem) >= minPart {
		for _, t := range v.byGerman[germanStem] {
			found.add(t, germanWeight)
		}
	}
	v.addLonger(found, word, root)
	v.addParts(found, word)
	return found
}

// addLonger finds "timesheet" for "sheets", and "repository" for "repo".
func (v *vocabulary) addLonger(found variants, word, root string) {
	if len(root) < minPart || !strings.HasPrefix(word, root) {
		root = word
	}
	if len(root) < minPart {
		return
	}
	for _, at := range v.substrings.Lookup([]byte(root), maxLongerWords) {
		longer, offset := v.wordAt(at)
		before, after := longer[:offset], longer[offset+len(root):]
		switch {
		case before == "" && v.isPart(after), v.isPart(before):
			found.add(v.byWord[longer], compoundWeight)
		case before == "", len(before) >= minOtherPart && len(root) >= minInnerPart:
			found.add(v.byWord[longer], fragmentWeight)
		}
	}
}

// addParts finds "Urlaub" and "Antrag" for "Urlaubsantrag".
func (v *vocabulary) addParts(found variants, word string) {
	for cut := 1; cut < len(word); cut++ {
		head, tail := word[:cut], word[cut:]
		weight := fragmentWeight
		if v.isPart(head) && v.isPart(tail) {
			weight = compoundWeight
		}
		if t, ok := v.content(head); ok && len(head) >= minPart {
			found.add(t, weight)
		}
		if t, ok := v.content(tail); ok && len(tail) >= minPart && len(head) >= minOtherPart {
			found.add(t, weight)
		}
	}
}

// isPart allows for a plural or a German linking "s".
func (v *vocabulary) isPart(word string) bool {
	_, ok := v.content(word)
	if !ok {
		_, ok = v.content(strings.TrimSuffix(word, "s"))
	}
	return ok && len(word) >= minOtherPart
}

// wordAt returns the word around a position in spellings, and the offset into it.
func (v *vocabulary) wordAt(at int) (word string, offset int) {
	start := bytes.LastIndexByte(v.spellings[:at], ' ') + 1
	end := at + bytes.IndexByte(v.spellings[at:], ' ')
	return string(v.spellings[start:end]), at - start
}
