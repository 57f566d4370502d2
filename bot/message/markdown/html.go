package markdown

import (
	"io"
	"net/url"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var toHTML = renderer.NewRenderer(renderer.WithNodeRenderers(
	util.Prioritized(harmless{}, 0), util.Prioritized(html.NewRenderer(html.WithHardWraps()), 1), util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 1),
	util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), 1),
))

// WriteHTML renders untrusted Markdown. HTML in it stays text, and an image becomes a link, so a page loads and runs nothing of it.
func WriteHTML(out io.Writer, source string) error {
	bytes := []byte(source)
	return toHTML.Render(out, bytes, Parser.Parse(text.NewReader(bytes)))
}

type harmless struct{}

func (harmless) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	// A writer keeps its error until it is flushed.
	draw := func(kind ast.NodeKind, ends func(node ast.Node, source []byte) (start, end string)) {
		to.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			start, end := ends(node, source)
			if !entering {
				start = end
			}
			_, err := w.WriteString(start)
			return ast.WalkContinue, err
		})
	}
	draw(ast.KindRawHTML, func(node ast.Node, source []byte) (string, string) {
		return escaped(node.(*ast.RawHTML).Segments.Value(source)), ""
	})
	draw(ast.KindHTMLBlock, func(node ast.Node, source []byte) (string, string) {
		block := node.(*ast.HTMLBlock)
		literal := block.Lines().Value(source)
		if block.HasClosure() {
			literal = slices.Concat(literal, block.ClosureLine.Value(source))
		}
		return `<p class="literal">` + escaped(literal), "</p>"
	})
	draw(ast.KindLink, func(node ast.Node, _ []byte) (string, string) { return link(node, node.(*ast.Link).Destination) })
	draw(ast.KindImage, func(node ast.Node, _ []byte) (string, string) { return link(node, node.(*ast.Image).Destination) })
	draw(ast.KindAutoLink, func(node ast.Node, source []byte) (string, string) {
		auto := node.(*ast.AutoLink)
		start, end := anchor(node, auto.URL(source))
		return start + escaped(auto.Label(source)), end
	})
	draw(gfm.KindTable, func(ast.Node, []byte) (string, string) {
		return `<div class="table" tabindex="0"><table>`, "</table></div>"
	})
	draw(gfm.KindTaskCheckBox, func(node ast.Node, _ []byte) (string, string) {
		if node.(*gfm.TaskCheckBox).IsChecked {
			return "☑ ", ""
		}
		return "☐ ", ""
	})
}

func escaped(text []byte) string { return string(util.EscapeHTML(text)) }

func link(node ast.Node, address []byte) (start, end string) {
	if start, end = anchor(node, address); !node.HasChildren() {
		start += escaped(address)
	}
	return start, end
}

// anchor is empty for an address that is no web page or mailbox, and within another link.
func anchor(node ast.Node, address []byte) (start, end string) {
	for outer := node.Parent(); outer != nil; outer = outer.Parent() {
		if outer.Kind() == ast.KindLink || outer.Kind() == ast.KindImage {
			return "", ""
		}
	}
	address = util.URLEscape(address, true)
	if parsed, err := url.Parse(string(address)); err != nil || parsed.Scheme != "mailto" && (parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http") {
		return "", ""
	}
	return `<a target="_blank" rel="noopener noreferrer" href="` + escaped(address) + `">`, "</a>"
}
