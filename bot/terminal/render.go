package terminal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"errand/bot/message"
	"errand/locales"
)

var symbols = map[message.Tone]string{message.Good: "✓ ", message.Pending: "… ", message.Warning: "! ", message.Bad: "✗ "}

// Printable spells out what would steer a terminal or hide text in it.
func Printable(text string) string {
	const joiners = "\u200c\u200d" // emoji and several scripts need them
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.In(r, unicode.Cc, unicode.Cf) && !strings.ContainsRune("\n\t"+joiners, r) {
			fmt.Fprintf(&safe, "<U+%04X>", r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// code is what a person types to tell cards apart.
func code(id string) string { return id[:min(len(id), 4)] }

func isBlank(text string) bool { return text == "" }

func render(m message.Message, lang locales.Lang) string {
	var lines []string
	add := func(text string) {
		if text != "" {
			lines = append(lines, text)
		}
	}
	add(m.Title)
	for _, fact := range m.Facts {
		add(fact.Label + ": " + fact.Value)
	}
	add(plainText(m.Markdown))
	for _, field := range m.Fields {
		if field.Hint != "" {
			field.Value += "  (" + field.Hint + ")"
		}
		// The indent keeps a value's lines from passing for fields of their own.
		add("  " + field.Label + " = " + strings.ReplaceAll(field.Value, "\n", "\n      "))
	}
	for _, item := range m.Items {
		entry := render(message.Message{Facts: item.Facts, Fields: item.Fields, Status: item.Status, Buttons: item.Buttons}, lang)
		add("• " + strings.ReplaceAll(strings.TrimSpace(strings.Join(slices.DeleteFunc([]string{item.Title, item.Text, entry}, isBlank), "\n")), "\n", "\n  "))
	}
	for _, status := range m.Status {
		add(symbols[status.Tone] + status.Text)
	}
	add(m.Footer)
	for _, link := range m.Links {
		add("  " + link.Label + ": " + link.URL)
	}
	for _, button := range m.Buttons {
		switch {
		case button.URL != "":
			add(button.Label + ": " + button.URL)
		case button.Command != "":
			add(lang.T("terminal.how_to_press", "Label", button.Label, "Command", button.Command))
		case button.Action == message.Confirm:
			add(lang.T("terminal.how_to_decide", "Code", code(button.ID)))
		case button.Action == message.Undo:
			add(lang.T("terminal.how_to_undo", "Code", code(button.ID)))
		case button.Action == message.ShowAll:
			add(lang.T("terminal.how_to_show", "Code", code(button.ID)))
		}
	}
	text := strings.Join(lines, "\n")
	if m.Title != "" {
		text = "┃ " + strings.ReplaceAll(text, "\n", "\n┃ ")
	}
	if text == "" {
		return ""
	}
	return text + "\n"
}
