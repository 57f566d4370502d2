package slack

import (
	slackgo "github.com/slack-go/slack"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

var alignments = map[gfm.Alignment]slackgo.ColumnAlignment{
	gfm.AlignNone:   slackgo.ColumnAlignmentLeft,
	gfm.AlignLeft:   slackgo.ColumnAlignmentLeft,
	gfm.AlignCenter: slackgo.ColumnAlignmentCenter,
	gfm.AlignRight:  slackgo.ColumnAlignmentRight,
}

func (d document) table(node *gfm.Table) {
	if len(node.Alignments) > maxTableColumns {
		d.wideTable(node)
		return
	}
	table, before := slackgo.NewTableBlock(""), d.weight
	for _, alignment := range node.Alignments {
		table.ColumnSettings = append(table.ColumnSettings, slackgo.ColumnSetting{Align: alignments[alignment], IsWrapped: true})
		d.weight += elementWeight
	}
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []slackgo.TableCell
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, d.cell(d.cellText(cell)))
		}
		table.AddRow(cells...)
	}
	// A post holds one table.
	d.overfull = d.overfull || d.hasTable || len(table.Rows) > maxTableRows || d.weight-before > maxTableWeight
	d.hasTable = true
	d.add(table)
}

func (d document) cellText(cell ast.Node) []span {
	return d.spans(cell, style{Bold: cell.Parent().Kind() == gfm.KindTableHeader})
}

func (d document) cell(spans []span) slackgo.TableCell {
	if len(spans) == 1 && spans[0] == (span{text: spans[0].text}) {
		d.count(spans[0].text)
		d.announce("\n")
		return slackgo.NewTableRawTextCell(spans[0].text)
	}
	d.weight += elementWeight
	return slackgo.NewTableRichTextCell(d.section(spans...))
}

// wideTable gives each row a line, as Slack's table has too few columns for it.
func (d document) wideTable(node *gfm.Table) {
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var line []span
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			for _, s := range d.cellText(cell) {
				line = joined(line, s)
			}
			if cell.NextSibling() != nil {
				line = joined(line, span{text: " | ", style: style{Bold: row.Kind() == gfm.KindTableHeader}})
			}
		}
		d.writeLine(line...)
	}
}

// joined adds a span to a line, as part of the last one if they look alike.
func joined(line []span, s span) []span {
	if last := len(line) - 1; last >= 0 && line[last].style == s.style && line[last].url == s.url {
		line[last].text += s.text
		return line
	}
	return append(line, s)
}
