package slack

import (
	"strings"
	"unicode/utf8"

	slackgo "github.com/slack-go/slack"
)

// Slack's documented limits.
const (
	maxBlocks       = 50
	maxTextRunes    = 3000
	maxHeaderRunes  = 150
	maxButtonRunes  = 75
	maxButtons      = 25
	maxIndent       = 8
	maxTableRows    = 100
	maxTableColumns = 20
	maxTableWeight  = 10_000
)

// Slack refuses a post at some 12,000 characters, and counts its structure too,
// in a way that it doesn't document. A layout's weight is a cautious estimate.
const (
	maxWeight     = 11_000
	elementWeight = 30
	// previewBytes keeps the notification text within chat.update's 4,000.
	previewBytes = 3000
)

var (
	lineBreak      = slackgo.NewRichTextSectionTextElement("\n", nil)
	paragraphBreak = slackgo.NewRichTextSectionTextElement("\n\n", nil)
)

// layout is a post being built. Its blocks hold only rich text and plain text,
// which Slack doesn't interpret.
type layout struct {
	blocks []slackgo.Block
	// open holds the elements of the rich text block that is being written.
	open     []slackgo.RichTextElement
	preview  strings.Builder
	weight   int
	hasTable bool
	// overfull is set when a limit other than weight or blocks is broken.
	overfull bool
}

// span is a run of text in one style. It is a link if it has a url.
type span struct {
	text, url string
	style     style
}

type style = slackgo.RichTextSectionTextStyle

func (l *layout) fits() bool {
	return !l.overfull && l.weight <= maxWeight && len(l.blocks) <= maxBlocks
}

// content is the post as arguments of a call.
func (l *layout) content() slackgo.MsgOption {
	return slackgo.MsgOptionCompose(
		slackgo.MsgOptionBlocks(l.blocks...),
		slackgo.MsgOptionText(l.previewText(), false),
		slackgo.MsgOptionDisableMarkdown(),
		slackgo.MsgOptionParse(false),
		slackgo.MsgOptionDisableLinkUnfurl(),
		slackgo.MsgOptionDisableMediaUnfurl(),
	)
}

// previewText is what notifications and screen readers show.
func (l *layout) previewText() string {
	text := escape(strings.TrimSpace(l.preview.String()))
	if len(text) <= previewBytes {
		return text
	}
	text = strings.ToValidUTF8(text[:previewBytes], "")
	if entity := strings.LastIndex(text, "&"); entity > strings.LastIndex(text, ";") {
		text = text[:entity]
	}
	return text + "…"
}

// count accounts for one element and its text.
func (l *layout) count(text string) {
	l.weight += elementWeight + utf8.RuneCountInString(text)
	l.announce(text)
}

func (l *layout) announce(text string) {
	if l.preview.Len() <= previewBytes {
		l.preview.WriteString(text)
	}
}

func (l *layout) add(block slackgo.Block) {
	l.closeBlock()
	l.blocks = append(l.blocks, block)
	l.weight += elementWeight
}

func (l *layout) closeBlock() {
	if elements := l.open; len(elements) > 0 {
		l.open = nil
		l.add(slackgo.NewRichTextBlock("", elements...))
	}
}

func (l *layout) paragraph(spans ...span) {
	l.writeLine(spans...)
	l.closeBlock()
}

// writeLine goes on in the last section, as Slack's editor does: whether two
// sections in a row are set on two lines is up to the client.
func (l *layout) writeLine(spans ...span) {
	if section, ok := l.last().(*slackgo.RichTextSection); ok {
		section.Elements = append(append(section.Elements, lineBreak), l.line(spans...)...)
		return
	}
	l.open = append(l.open, l.section(spans...))
}

func (l *layout) writeQuote(spans ...span) {
	if quote, ok := l.last().(*slackgo.RichTextQuote); ok {
		quote.Elements = append(append(quote.Elements, paragraphBreak), l.line(spans...)...)
		return
	}
	l.open = append(l.open, &slackgo.RichTextQuote{Type: slackgo.RTEQuote, Elements: l.line(spans...)})
}

func (l *layout) last() slackgo.RichTextElement {
	if len(l.open) == 0 {
		return nil
	}
	return l.open[len(l.open)-1]
}

func (l *layout) section(spans ...span) *slackgo.RichTextSection {
	return slackgo.NewRichTextSection(l.line(spans...)...)
}

func (l *layout) preformatted(text string, border int) {
	l.open = append(l.open, &slackgo.RichTextPreformatted{Type: slackgo.RTEPreformatted, Elements: l.line(span{text: text}), Border: border})
}

// line never returns an empty text or none at all, as Slack refuses both.
func (l *layout) line(spans ...span) []slackgo.RichTextSectionElement {
	elements := make([]slackgo.RichTextSectionElement, 0, len(spans))
	for _, s := range spans {
		if s.text != "" {
			elements = append(elements, l.element(s))
		}
	}
	if len(elements) == 0 {
		elements = append(elements, l.element(span{text: " "}))
	}
	l.count("\n")
	return elements
}

func (l *layout) element(s span) slackgo.RichTextSectionElement {
	l.count(s.text)
	var styled *style
	if s.style != (style{}) {
		styled = &s.style
	}
	if s.url == "" {
		return slackgo.NewRichTextSectionTextElement(s.text, styled)
	}
	l.weight += len(s.url)
	return slackgo.NewRichTextSectionLinkElement(s.url, s.text, styled)
}

func (l *layout) plain(text string) *slackgo.TextBlockObject {
	l.count(text + "\n")
	return &slackgo.TextBlockObject{Type: slackgo.PlainTextType, Text: text, Emoji: new(false)}
}

// heading uses Slack's header block where the text fits into one.
func (l *layout) heading(text string) {
	if utf8.RuneCountInString(text) > maxHeaderRunes || strings.Contains(text, "\n") || strings.TrimSpace(text) == "" {
		l.paragraph(span{text: text, style: style{Bold: true}})
		return
	}
	l.add(slackgo.NewHeaderBlock(l.plain(text)))
}
