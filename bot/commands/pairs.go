package commands

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/locales"
)

// Pair is one key=value as it was typed, without its quotes.
type Pair struct {
	Key, Value string
	Quoted     bool
}

var (
	keyAhead = regexp.MustCompile(`^([^\s\pZ="'{\[]+)[ \t]*=[ \t]*`)
	nextKey  = regexp.MustCompile(`,?[\s\pZ]+[\pL_$][\pL\pN_.$<>-]*[ \t]*=`)
	keyNext  = regexp.MustCompile(`^` + nextKey.String())
	// Phones and chat apps replace straight quotes as people type.
	closers = map[rune]string{'"': `"`, '\'': `'`, '`': "`", '“': `”"`, '”': `”`, '„': `“”"`, '‘': `’'`, '«': `»`, '»': `«`}
)

// Pairs reads key=value pairs. A value is quoted, or JSON, or runs up to the next key.
func Pairs(text string) ([]Pair, error) {
	var pairs []Pair
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		match := keyAhead.FindStringSubmatch(text)
		if match == nil {
			word, _ := Word(text)
			return nil, locales.E("run.not_a_pair", "Word", word)
		}
		pair := Pair{Key: match[1]}
		if slices.ContainsFunc(pairs, func(p Pair) bool { return strings.EqualFold(p.Key, pair.Key) }) {
			return nil, locales.E("run.twice", "Key", pair.Key)
		}
		if len(pairs) == mostPairs {
			return nil, locales.E("run.too_many", "Limit", mostPairs)
		}
		// The space after the equals sign stays, as it may stand before the next key.
		text = text[len(strings.TrimRight(match[0], " \t")):]
		var closed bool
		if pair.Value, text, pair.Quoted, closed = value(text); !closed {
			return nil, locales.E("run.open_quote", "Key", pair.Key)
		}
		text = strings.TrimPrefix(text, ",")
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

const mostPairs = 200

func value(text string) (value, rest string, quoted, closed bool) {
	start := strings.TrimLeft(text, " \t")
	opener, width := utf8.DecodeRuneInString(start)
	if ends, ok := closers[opener]; ok {
		value, rest, closed = unquote(start[width:], ends)
		return value, rest, true, closed
	}
	if opener == '{' || opener == '[' {
		var literal json.RawMessage
		if json.NewDecoder(strings.NewReader(start)).Decode(&literal) == nil {
			if rest = start[len(literal):]; beforeNextPair(rest) {
				return string(literal), rest, false, true
			}
		}
	}
	end := len(text)
	if next := nextKey.FindStringIndex(text); next != nil {
		end = next[0]
	}
	return strings.TrimSpace(text[:end]), text[end:], false, true
}

func beforeNextPair(rest string) bool {
	return strings.TrimSpace(rest) == "" || keyNext.MatchString(rest)
}

func endsValue(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsSpace(next) || beforeNextPair(rest)
}

// unquote ends at a closing quote before a space, so that apostrophes need no escape.
func unquote(text, ends string) (value, rest string, closed bool) {
	var read strings.Builder
	for text != "" {
		r, width := utf8.DecodeRuneInString(text)
		text = text[width:]
		if next, width := utf8.DecodeRuneInString(text); r == '\\' && strings.ContainsRune(ends, next) {
			r, text = next, text[width:]
		} else if strings.ContainsRune(ends, r) && endsValue(text) {
			return read.String(), text, true
		}
		read.WriteRune(r)
	}
	return "", "", false
}
