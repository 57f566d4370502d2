package slack

import (
	"strings"
	"unicode/utf8"

	"errand/bot/message"
)

// inlineRunes is the longest value that shares a line with its label.
const inlineRunes = 60

func (l *layout) facts(facts []message.Field, show func(rune) string) {
	for _, fact := range facts {
		l.writeLine(label(fact, show), span{text: reveal(fact.Value, show)}, hint(fact, show))
	}
	l.closeBlock()
}

// fields sets values as code, so that it is plain where each begins and ends,
// and none can pass for a label, a hint or another field.
func (l *layout) fields(fields []message.Field, show func(rune) string) {
	for _, field := range fields {
		value := reveal(field.Value, show)
		if utf8.RuneCountInString(value) <= inlineRunes && !strings.ContainsAny(value, "\n\t") && !strings.Contains(value, "  ") {
			l.writeLine(label(field, show), span{text: value, style: style{Code: true}}, hint(field, show))
			continue
		}
		l.writeLine(label(field, show), hint(field, show))
		l.preformatted(value, 0)
	}
	l.closeBlock()
}

func label(field message.Field, show func(rune) string) span {
	if field.Label == "" {
		return span{}
	}
	return span{text: revealOnOneLine(field.Label, show) + ": ", style: style{Bold: true}}
}

func hint(field message.Field, show func(rune) string) span {
	if field.Hint == "" {
		return span{}
	}
	return span{text: " (" + revealOnOneLine(field.Hint, show) + ")", style: style{Italic: true}}
}
