package teams

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"errand/bot/message/markdown"
)

// maxTableColumns is as many as stay readable. A wider table gets a line for each row.
const maxTableColumns = 8

var alignments = map[gfm.Alignment]string{gfm.AlignCenter: "Center", gfm.AlignRight: "Right"}

// document writes parsed Markdown into a card.
type document struct {
	*layout
	source []byte
}

func (l *layout) markdown(source string) {
	if strings.TrimSpace(source) == "" {
		return
	}
	doc, before := document{l, []byte(source)}, len(l.body)
	doc.blocks(markdown.Parser.Parse(text.NewReader(doc.source)).FirstChild(), "")
	if len(l.body) == before {
		l.add(line(run{Text: source})) // markup alone, such as a link's definition
	}
}

// blocks writes a node and those after it.
func (d document) blocks(node ast.Node, indent string) {
	for ; node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Paragraph, *ast.TextBlock:
			if runs := d.runs(node, run{}); len(runs) > 0 {
				d.add(line(append([]run{{Text: indent}}, runs...)...))
			}
		case *ast.Heading:
			look := run{Weight: bolder}
			if node.Level <= 2 {
				look.Size = "Medium"
			}
			d.add(line(d.runs(node, look)...))
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			d.add(box(line(verbatim(markdown.Literal(d.source, node)))))
		case *ast.HTMLBlock:
			d.add(line(run{Text: markdown.Literal(d.source, node)}))
		case *ast.ThematicBreak:
			d.ruled = true
		case *ast.List:
			d.list(node, indent)
		case *ast.Blockquote:
			quote := document{&layout{}, d.source}
			if quote.blocks(node.FirstChild(), ""); len(quote.body) > 0 {
				d.add(box(quote.body...))
			}
		case *gfm.Table:
			d.table(node)
		}
	}
}

func (d document) runs(block ast.Node, like run) (runs []run) {
	for _, span := range markdown.Spans(d.source, block, markdown.Style{}) {
		r := like
		r.Text, r.Italic, r.Strike = span.Text, span.Style.Italic, span.Style.Strike
		if span.Style.Bold {
			r.Weight = bolder
		}
		if span.Style.Code {
			r.Font = monospace
		}
		if span.URL != "" {
			r = linked(r, span.URL)
		}
		runs = append(runs, r)
	}
	return runs
}

func (d document) list(node *ast.List, indent string) {
	for item, number := node.FirstChild(), node.Start; item != nil; item, number = item.NextSibling(), number+1 {
		runs, rest := []run{{Text: indent + "• "}}, item.FirstChild()
		if node.IsOrdered() {
			runs[0].Text = indent + strconv.Itoa(number) + ". "
		}
		if rest != nil && (rest.Kind() == ast.KindParagraph || rest.Kind() == ast.KindTextBlock) {
			runs, rest = append(runs, d.runs(rest, run{})...), rest.NextSibling()
		}
		d.add(line(runs...).close())
		d.blocks(rest, indent+strings.Repeat(noBreak, 4))
	}
}

func (d document) table(node *gfm.Table) {
	table := element{Type: "Table"}
	for range node.Alignments {
		table.Columns = append(table.Columns, column{1})
	}
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var look run
		if row.Kind() == gfm.KindTableHeader {
			look.Weight = bolder
		}
		cells, flat := element{Type: "TableRow"}, []run{}
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			runs := d.runs(cell, look)
			content := line(runs...)
			content.Align = alignments[cell.(*gfm.TableCell).Alignment]
			cells.Cells = append(cells.Cells, element{Type: "TableCell", Items: []element{content}})
			flat = append(append(flat, run{Text: " | "}), runs...)
		}
		if table.Rows = append(table.Rows, cells); len(table.Columns) > maxTableColumns {
			d.add(line(flat[1:]...).close())
		}
	}
	if len(table.Columns) <= maxTableColumns {
		d.add(table)
	}
}
