package slack

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
)

var (
	toneSymbols  = map[message.Tone]string{message.Good: "✅ ", message.Pending: "⏳ ", message.Warning: "⚠️ ", message.Bad: "❌ "}
	buttonStyles = map[message.Tone]slackgo.Style{message.Good: slackgo.StylePrimary, message.Bad: slackgo.StyleDanger}
	// These would end a link in Slack's markup.
	escapeURL = strings.NewReplacer("|", "%7C", "<", "%3C", ">", "%3E", " ", "%20", "&", "&amp;").Replace
)

// render lays out one part. A card has to stay one post, so where the codes of
// its hidden characters don't fit, each gets a one-character mark instead.
func render(m message.Message) *layout {
	post := arrange(m, spellHidden)
	if !post.fits() && isCard(m) {
		return arrange(m, markHidden)
	}
	return post
}

func isCard(m message.Message) bool {
	runes := 0
	for _, field := range m.Fields {
		runes += utf8.RuneCountInString(field.Label + field.Value + field.Hint)
	}
	return m.Markdown == "" && len(m.Fields) <= message.CardFields && runes <= message.CardRunes
}

func arrange(m message.Message, show func(rune) string) *layout {
	l := &layout{}
	if m.Title != "" {
		l.heading(reveal(m.Title, show))
	}
	l.facts(m.Facts, show)
	if len(m.Facts) > 0 && len(m.Fields) > 0 {
		// An argument can have any name, and must not pass for one of the facts.
		l.add(slackgo.NewDividerBlock())
	}
	l.markdown(m.Markdown)
	l.fields(m.Fields, show)
	for _, status := range m.Status {
		l.open = append(l.open, l.section(span{text: toneSymbols[status.Tone] + status.Text}))
	}
	l.closeBlock()
	l.smallPrint(m.Footer, m.Links)
	l.buttons(m.Buttons)
	return l
}

func (l *layout) smallPrint(footer string, links []message.Link) {
	var items []slackgo.MixedElement
	for _, piece := range cut(strings.TrimSpace(footer), maxTextRunes) {
		items = append(items, l.plain(piece))
	}
	for _, link := range links {
		items = append(items, l.link(link))
	}
	for row := range slices.Chunk(items, maxContextItems) {
		l.add(slackgo.NewContextBlock("", row...))
	}
}

// link is the one use of Slack's markup, as small print has no other links.
func (l *layout) link(link message.Link) *slackgo.TextBlockObject {
	label := cmp.Or(strings.Join(strings.Fields(link.Label), " "), link.URL, "…")
	label = shorten(reveal(label, markHidden), maxHeaderRunes)
	markup := "<" + escapeURL(link.URL) + "|" + escape(label) + ">"
	if !linkable(link.URL) || len(markup) > maxTextRunes {
		return l.plain(label)
	}
	l.count(label + "\n")
	l.weight += len(markup) - len(label)
	return &slackgo.TextBlockObject{Type: slackgo.MarkdownType, Text: markup, Verbatim: true}
}

// buttons starts a new row when an action repeats: its id must be unique there.
func (l *layout) buttons(buttons []message.Button) {
	for len(buttons) > 0 {
		var row []slackgo.BlockElement
		for i, button := range buttons {
			sameAction := func(other message.Button) bool { return other.Action == button.Action }
			if i == maxButtons || slices.ContainsFunc(buttons[:i], sameAction) {
				break
			}
			label := l.plain(shorten(cmp.Or(button.Label, string(button.Action)), maxButtonRunes))
			row = append(row, slackgo.NewButtonBlockElement(string(button.Action), button.ID, label).WithStyle(buttonStyles[button.Tone]))
			l.weight += elementWeight + len(button.ID)
		}
		l.add(slackgo.NewActionBlock("", row...))
		buttons = buttons[len(row):]
	}
}
