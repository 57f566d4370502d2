package slack

import (
	"strconv"
	"strings"

	"errand/bot/message/markdown"

	slackgo "github.com/slack-go/slack"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

// document writes parsed Markdown into a layout. Slack's own markdown block
// would interpret mentions, and its size after Slack's translation is unknown.
type document struct {
	*layout
	source []byte
}

// nesting is what a block lies in. Slack's rich text is flat: it knows only an
// indent for lists and a border for quotes.
type nesting struct{ indent, border int }

func (l *layout) markdown(source string) {
	if strings.TrimSpace(source) == "" {
		return
	}
	doc, before := document{l, []byte(source)}, len(l.blocks)
	for node := markdown.Parser.Parse(text.NewReader(doc.source)).FirstChild(); node != nil; node = node.NextSibling() {
		doc.block(node, nesting{})
		l.closeBlock()
	}
	if len(l.blocks) == before {
		l.paragraph(span{text: source}) // markup alone, such as a link's definition
	}
}

func (d document) block(node ast.Node, in nesting) {
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		d.prose(d.spans(node, style{}), in)
	case *ast.Heading:
		d.title(node, in)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		d.preformatted(markdown.Literal(d.source, node), in.border)
	case *ast.HTMLBlock:
		d.prose([]span{{text: markdown.Literal(d.source, node)}}, in)
	case *ast.ThematicBreak:
		d.add(slackgo.NewDividerBlock())
	case *ast.List:
		d.list(node, in)
	case *ast.Blockquote:
		in.border = 1
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			d.block(child, in)
		}
	case *gfm.Table:
		d.table(node)
	}
}

func (d document) prose(spans []span, in nesting) {
	switch {
	case len(spans) == 0:
	case in.border > 0:
		d.writeQuote(spans...)
	default:
		d.writeLine(spans...)
	}
}

func (d document) title(node *ast.Heading, in nesting) {
	spans := d.spans(node, style{Bold: true})
	if node.Level <= 2 && in == (nesting{}) && len(spans) == 1 && spans[0].url == "" {
		d.heading(spans[0].text)
		return
	}
	d.prose(spans, in)
}

func (d document) spans(block ast.Node, look style) (spans []span) {
	for _, s := range markdown.Spans(d.source, block, markdown.Style{Bold: look.Bold}) {
		spans = append(spans, span{s.Text, s.URL, style{Bold: s.Style.Bold, Italic: s.Style.Italic, Strike: s.Style.Strike, Code: s.Style.Code}})
	}
	return spans
}

// list ends Slack's list wherever an item holds more than text, and goes on
// with a new one at the next number.
func (d document) list(node *ast.List, in nesting) {
	var run *slackgo.RichTextList
	for item, number := node.FirstChild(), node.Start; item != nil; item, number = item.NextSibling(), number+1 {
		if run == nil {
			run = slackgo.NewRichTextList(slackgo.RTEListBullet, min(in.indent, maxIndent))
			run.Border = in.border
			if node.IsOrdered() && node.Start > 0 {
				run.Style, run.Offset = slackgo.RTEListOrdered, number-1
			}
			if run.Offset > 0 {
				d.closeBlock() // within one, a client may add the offset to its own count
			}
			d.open = append(d.open, run)
			d.weight += 2 * elementWeight
		}
		spans, rest := d.itemText(item)
		if node.IsOrdered() && node.Start == 0 { // Slack can't count from zero
			spans = append([]span{{text: strconv.Itoa(number) + ". "}}, spans...)
		}
		run.Elements = append(run.Elements, d.section(spans...))
		for ; rest != nil; rest = rest.NextSibling() {
			run = nil
			d.block(rest, nesting{in.indent + 1, in.border})
		}
	}
}

// itemText joins an item's leading paragraphs, and returns the block after them.
func (d document) itemText(item ast.Node) (spans []span, rest ast.Node) {
	for rest = item.FirstChild(); rest != nil && (rest.Kind() == ast.KindParagraph || rest.Kind() == ast.KindTextBlock); rest = rest.NextSibling() {
		if len(spans) > 0 {
			spans = append(spans, span{text: "\n"})
		}
		spans = append(spans, d.spans(rest, style{})...)
	}
	return spans, rest
}
