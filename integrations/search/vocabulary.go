package search

import (
	"index/suffixarray"
	"slices"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/german"
)

// A term stands for all the words that share an English stem.
type term int32

// vocabulary holds the words the tools use. Nothing says which language a word
// is in, so each is filed under both its English and its German stem.
type vocabulary struct {
	byWord   map[string]term
	byStem   map[string]term
	byGerman map[string][]term
	isStop   []bool // by term

	spellings  []byte // every content word, between spaces
	substrings *suffixarray.Index
}

func newVocabulary() *vocabulary {
	return &vocabulary{
		byWord:    map[string]term{},
		byStem:    map[string]term{},
		byGerman:  map[string][]term{},
		spellings: []byte{' '},
	}
}

func (v *vocabulary) add(word string) term {
	if known, ok := v.byWord[word]; ok {
		return known
	}
	if stopWords[word] {
		v.byWord[word] = v.newTerm(true)
		return v.byWord[word]
	}
	englishStem, germanStem := stem(english.Stem, word), stem(german.Stem, word)
	t, ok := v.byStem[englishStem]
	if !ok {
		t = v.newTerm(false)
		v.byStem[englishStem] = t
	}
	if !slices.Contains(v.byGerman[germanStem], t) {
		v.byGerman[germanStem] = append(v.byGerman[germanStem], t)
	}
	v.byWord[word] = t
	v.spellings = append(append(v.spellings, word...), ' ')
	return t
}

func (v *vocabulary) newTerm(isStop bool) term {
	v.isStop = append(v.isStop, isStop)
	return term(len(v.isStop) - 1)
}

// seal must follow the last add.
func (v *vocabulary) seal() {
	v.substrings = suffixarray.New(v.spellings)
}

// content finds a word that is spelled just so and is no stop word.
func (v *vocabulary) content(word string) (term, bool) {
	t, ok := v.byWord[word]
	return t, ok && !v.isStop[t]
}

func stem(stemmer func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stemmer(env)
	return env.Current()
}
