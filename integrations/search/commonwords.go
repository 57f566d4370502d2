package search

// A few hundred tools are too little text to learn what is common in speech:
// "good" may be as rare among them as "invoice". These are everyday verbs,
// adjectives, adverbs and abstract nouns that say nothing about a subject.
const commonWords = `
	able allow appear ask become begin believe bring come consider continue feel find follow get give
	go got happen hear hope include keep know knew look made make mean provide put say said see
	seem show suppose take tell think thought try understand use wish wonder
	bad best better big certain different easy entire full general good great important
	kind large last little long main new next nice old particular possible small specific sure
	various whole first two three
	actually almost away back currently especially exactly far maybe never now often perhaps probably
	simply sometimes soon together usually
	bit detail example fact information lot stuff thing type way
	bekommen bringen finden geben gib gehen geht kommen lassen machen mach nehmen sagen sag sehen
	wissen zeigen zeig zeige gut gute neu neue neuen neues ganz einfach jetzt gerade immer wieder
	vielleicht eigentlich sache dinge informationen`

var commonStems = func() map[string]bool {
	set := map[string]bool{}
	for _, common := range stemsOf(commonWords) {
		set[common] = true
	}
	return set
}()
