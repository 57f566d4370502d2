package search

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Longer runs are hashes or encoded data, which nobody searches for.
const maxWordBytes = 64

type class int

const (
	separator class = iota
	lower
	upper
	digit
	unspaced // a script written without spaces between words
)

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z':
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case r < utf8.RuneSelf:
		return separator
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspaced
	case unicode.IsLetter(r), unicode.IsMark(r):
		return lower
	}
	return separator
}

// runs yields each stretch of letters and digits, such as "getHTTPStatus2".
func runs(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(norm.NFKC.String(text), func(r rune) bool { return classOf(r) == separator })
}

// words splits a run where the case or the script changes and around digits,
// and folds the parts. Unspaced scripts yield overlapping pairs of characters.
func words(run string) []string {
	var found []string
	for run != "" {
		end, kind := firstWord(run)
		switch {
		case kind == unspaced:
			found = appendPairs(found, []rune(run[:end]))
		case end <= maxWordBytes:
			if word := fold(run[:end]); word != "" {
				found = append(found, word)
			}
		}
		run = run[end:]
	}
	return found
}

// firstWord returns where the run's first word ends, and its last class.
func firstWord(run string) (end int, last class) {
	for at, r := range run {
		current := classOf(r)
		switch {
		case at == 0, last == upper && current == lower:
		case current != last, current == upper && startsWord(run[at+utf8.RuneLen(r):]):
			return at, last
		}
		last = current
	}
	return len(run), last
}

// startsWord tells from what follows a capital whether it ends an acronym:
// it does in "HTTPStatus", but not in the plural "URLs".
func startsWord(rest string) bool {
	next, size := utf8.DecodeRuneInString(rest)
	if next == 's' {
		next, _ = utf8.DecodeRuneInString(rest[size:])
	}
	return classOf(next) == lower
}

func appendPairs(found []string, characters []rune) []string {
	for start := range max(1, len(characters)-1) {
		found = append(found, string(characters[start:min(start+2, len(characters))]))
	}
	return found
}

// fold drops case and accents, so that "Größe" and "grosse" are one word.
func fold(word string) string {
	plain := strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(word))
	return norm.NFC.String(strings.ReplaceAll(plain, "ß", "ss"))
}

// clip cuts text to at most limit bytes. Half a character reads as a separator.
func clip(text string, limit int) string {
	return text[:min(len(text), limit)]
}

func wordsOf(text string) []string {
	var all []string
	for run := range runs(text) {
		all = append(all, words(run)...)
	}
	return all
}
