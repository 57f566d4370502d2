package search

const (
	typoWeight    = 0.4
	minTypoLength = 6 // shorter words are too often one letter from another word
	maxTypoLength = 24
)

// corrections are the known words one slip of the finger away. The first
// letter is taken to be right.
func (v *vocabulary) corrections(word string) variants {
	found := variants{}
	if len(word) < minTypoLength || len(word) > maxTypoLength {
		return found
	}
	try := func(spelling string) {
		if t, ok := v.content(spelling); ok {
			found.add(t, typoWeight)
		}
	}
	for at := 1; at < len(word); at++ {
		before, here, after := word[:at], word[at:at+1], word[at+1:]
		try(before + after)
		if after != "" {
			try(before + after[:1] + here + after[1:])
		}
		for letter := 'a'; letter <= 'z'; letter++ {
			try(before + string(letter) + after)
			try(before + string(letter) + here + after)
		}
	}
	return found
}
