package terminal

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// plainText takes the marks out of Markdown, and keeps its layout. Tables read well as they are.
func plainText(markdown string) string {
	source := []byte(markdown)
	return strings.TrimRight(page(source).blocks(goldmark.DefaultParser().Parse(text.NewReader(source)), "\n\n"), "\n")
}

type page []byte

func (p page) blocks(parent ast.Node, gap string) string {
	var all []string
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		all = append(all, p.block(node, len(all)))
	}
	return strings.Join(all, gap)
}

func (p page) block(node ast.Node, index int) string {
	switch node := node.(type) {
	case *ast.List:
		return p.blocks(node, "\n")
	case *ast.ListItem:
		marker := "• "
		if list := node.Parent().(*ast.List); list.IsOrdered() {
			marker = strconv.Itoa(list.Start+index) + ". "
		}
		return marker + strings.ReplaceAll(p.blocks(node, "\n"), "\n", "\n  ")
	case *ast.Blockquote:
		return "> " + strings.ReplaceAll(p.blocks(node, "\n\n"), "\n", "\n> ")
	case *ast.ThematicBreak:
		return "───"
	case *ast.HTMLBlock:
		if node.HasClosure() {
			return strings.TrimRight(string(node.Lines().Value(p))+string(node.ClosureLine.Value(p)), "\n")
		}
	}
	if node.IsRaw() {
		return strings.TrimRight(string(node.Lines().Value(p)), "\n")
	}
	return p.inline(node)
}

func (p page) inline(parent ast.Node) string {
	var out strings.Builder
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			if value := node.Value(p); node.IsRaw() {
				out.Write(value)
			} else {
				out.Write(util.UnescapePunctuations(value))
			}
			if node.SoftLineBreak() || node.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.AutoLink:
			out.Write(node.Label(p))
		case *ast.RawHTML:
			out.Write(node.Segments.Value(p))
		case *ast.Link:
			out.WriteString(p.inline(node) + " (" + string(node.Destination) + ")")
		default:
			out.WriteString(p.inline(node))
		}
	}
	return out.String()
}
