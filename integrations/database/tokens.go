package database

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"errand/locales"
)

type tokenSort int

const (
	symbol tokenSort = iota
	word
	quotedName
	literal
	placeholder
)

// token is a piece of a statement that is neither space nor a comment.
type token struct {
	sort tokenSort
	// text is in lower case, and without a name's quotes or a placeholder's colon.
	text       string
	start, end int
}

var (
	dollarTag     = regexp.MustCompile(`^\$([\pL_][\pL\d_]*)?\$`)
	oracleQuote   = regexp.MustCompile(`^(?is)n?q'(.)`)
	numberPattern = regexp.MustCompile(`^(?i)(0x[\da-f]+|\d+\.?\d*(e[-+]?\d+)?)`)
	closers       = strings.NewReplacer("[", "]", "(", ")", "{", "}", "<", ">")
)

// tokens splits a statement as its engine would. It refuses what the engine might read otherwise.
func (e Engine) tokens(sql string) (all []token, err error) {
	for at := 0; at < len(sql); {
		skipped, err := e.gap(sql[at:])
		if at += skipped; err != nil {
			return nil, err
		} else if skipped > 0 {
			continue
		}
		sort, length := e.next(sql[at:])
		if length < 0 {
			return nil, locales.E("statement.unclosed")
		}
		before, _ := utf8.DecodeLastRuneInString(sql[:at])
		if sort == placeholder && (inWord(before) || strings.ContainsRune(":])", before)) { // a cast, or an array's slice
			sort, length = symbol, 1
		}
		// SQL Server reads 1eDELETE as a number and a keyword.
		if after, _ := utf8.DecodeRuneInString(sql[at+length:]); e == SQLServer && unicode.IsDigit(rune(sql[at])) && inWord(after) {
			return nil, locales.E("statement.unclear")
		}
		text := strings.ToLower(sql[at : at+length])
		switch sort {
		case quotedName:
			text = text[1 : len(text)-1]
		case placeholder:
			text = text[1:]
		}
		all = append(all, token{sort, text, at, at + length})
		at += length
	}
	return all, nil
}

// gap returns the length of the space or the comment that a text starts with.
func (e Engine) gap(rest string) (int, error) {
	first, size := utf8.DecodeRuneInString(rest)
	dashes := strings.HasPrefix(rest, "--") && (e != MySQL || len(rest) == 2 || rest[2] <= ' ')
	switch {
	case unicode.IsSpace(first):
		return size, nil
	case dashes, e == MySQL && first == '#':
		line, _, _ := strings.Cut(rest, "\n")
		if strings.Contains(strings.TrimSuffix(line, "\r"), "\r") { // engines differ in whether it ends the comment
			return 0, locales.E("statement.unclear")
		}
		return len(line), nil
	case !strings.HasPrefix(rest, "/*"):
		return 0, nil
	case e == MySQL && (strings.HasPrefix(rest, "/*!") || strings.HasPrefix(rest, "/*M!")): // these run
		return 0, locales.E("statement.unclear")
	}
	for at, depth := 2, 1; at+1 < len(rest); at++ {
		if pair := rest[at : at+2]; pair == "*/" {
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1, nil
			}
		} else if pair == "/*" && (e == PostgreSQL || e == SQLServer) {
			at, depth = at+1, depth+1
		}
	}
	return 0, locales.E("statement.unclosed")
}

// next returns the token that a text starts with. Its length is negative if it never ends.
func (e Engine) next(rest string) (tokenSort, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case first == '\'', e == MySQL && first == '"':
		return literal, closing(rest, 1, byte(first), e == MySQL)
	case first == '"', e == MySQL && first == '`':
		return quotedName, closing(rest, 1, byte(first), false)
	case e == SQLServer && first == '[':
		return quotedName, closing(rest, 1, ']', false)
	case e == PostgreSQL && (strings.HasPrefix(rest, "e'") || strings.HasPrefix(rest, "E'")):
		return literal, closing(rest, 2, '\'', true)
	case e == PostgreSQL && first == '$' && dollarTag.MatchString(rest):
		tag := dollarTag.FindString(rest)
		return literal, until(rest, len(tag), tag)
	case e == Oracle && oracleQuote.MatchString(rest):
		opening := oracleQuote.FindStringSubmatch(rest)
		return literal, until(rest, len(opening[0]), closers.Replace(opening[1])+"'")
	case '0' <= first && first <= '9':
		return literal, len(numberPattern.FindString(rest))
	case first == '_' || unicode.IsLetter(first):
		return word, wordLength(rest)
	case first == ':' && wordLength(rest[1:]) > 0 && !unicode.IsDigit(rune(rest[1])):
		return placeholder, 1 + wordLength(rest[1:])
	}
	return symbol, size
}

func inWord(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordLength(text string) int { return len(text) - len(strings.TrimLeftFunc(text, inWord)) }

// closing finds the end of a quotation, in which a doubled mark stands for itself.
func closing(text string, at int, mark byte, backslashes bool) int {
	for ; at < len(text); at++ {
		switch {
		case backslashes && text[at] == '\\', text[at] == mark && at+1 < len(text) && text[at+1] == mark:
			at++
		case text[at] == mark:
			return at + 1
		}
	}
	return -1
}

func until(text string, from int, end string) int {
	if at := strings.Index(text[from:], end); at >= 0 {
		return from + at + len(end)
	}
	return -1
}
