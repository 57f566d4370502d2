package search

// analysed is one document as terms, by field.
type analysed [fieldCount][]term

// analyse reads the documents, and adds their words to the vocabulary.
func analyse(documents []Document, known *vocabulary) []analysed {
	seen := map[string][]term{} // tools repeat their words, so each run is split once
	all := make([]analysed, len(documents))
	for at, document := range documents {
		for f, text := range document.fields() {
			for run := range runs(text) {
				terms, ok := seen[run]
				if !ok {
					terms = termsOf(run, known)
					seen[run] = terms
				}
				for _, t := range terms {
					// In a name even a stop word has meaning: turn_on, turn_off.
					if field(f) == nameField || !known.isStop[t] {
						all[at][f] = append(all[at][f], t)
					}
				}
			}
		}
	}
	return all
}

// termsOf files "GitHub" under "git", "hub" and "github".
func termsOf(run string, known *vocabulary) []term {
	parts := words(run)
	var terms []term
	for _, word := range parts {
		terms = append(terms, known.add(word))
	}
	if len(parts) == 2 && len(run) <= maxWordBytes {
		terms = append(terms, known.add(parts[0]+parts[1]))
	}
	return terms
}
