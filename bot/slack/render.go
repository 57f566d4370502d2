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
		l.writeLine(span{text: toneSymbols[status.Tone] + status.Text})
	}
	l.closeBlock()
	l.smallPrint(m.Footer)
	l.links(m.Links)
	l.buttons(m.Buttons)
	return l
}

func (l *layout) smallPrint(footer string) {
	for _, piece := range cut(strings.TrimSpace(footer), maxTextRunes) {
		l.add(slackgo.NewContextBlock("", l.plain(piece)))
	}
}

// links are not small print, where a link would take Slack's markup.
func (l *layout) links(links []message.Link) {
	var spans []span
	for _, link := range links {
		name := cmp.Or(strings.Join(strings.Fields(link.Label), " "), link.URL)
		shown := span{text: shorten(reveal(name, markHidden), maxHeaderRunes)}
		if linkable(link.URL) {
			shown.url = link.URL
		}
		spans = append(spans, span{text: " · "}, shown)
	}
	if len(spans) > 0 {
		l.paragraph(spans[1:]...)
	}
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
