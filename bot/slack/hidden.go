package slack

import (
	"fmt"
	"strings"
	"unicode"
)

const brailleBlank = '\u2800'

// isHidden is true of characters that show as nothing, pass for a plain space
// or change the order of their neighbours.
func isHidden(r rune) bool {
	if r <= unicode.MaxASCII {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r == brailleBlank ||
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func spellHidden(r rune) string { return fmt.Sprintf("⟨U+%04X⟩", r) }

func markHidden(rune) string { return "\uFFFD" }

// reveal replaces each hidden character by what show makes of it.
func reveal(text string, show func(rune) string) string {
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if isHidden(r) {
			shown.WriteString(show(r))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func revealOnOneLine(text string, show func(rune) string) string {
	return strings.ReplaceAll(reveal(text, show), "\n", "↵")
}
