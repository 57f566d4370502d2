package markdown

import (
	"html"
	"net/url"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

var (
	lineBreakTag = regexp.MustCompile(`(?i)^<br\s*/?>$`)
	// One pattern for both, so that what one yields isn't read as the other.
	escapeOrEntity = regexp.MustCompile(`\\[[:punct:]]|&#?\w{1,32};`)
)

// phrase collects the spans of one block, joining neighbours that look alike.
type phrase struct {
	source []byte
	spans  []Span
	// tail is the last Span's text, which grows without being copied.
	tail strings.Builder
}

// MaxURLBytes is the longest address that a chat app takes.
const MaxURLBytes = 3000

// Span is a run of text in one style. It is a link if it has a URL.
type Span struct {
	Text, URL string
	Style     Style
}

// Style is how a span looks.
type Style struct{ Bold, Italic, Strike, Code bool }

// Spans reads the text of a block. HTML stays text, and an image becomes a link.
func Spans(source []byte, block ast.Node, look Style) []Span {
	p := phrase{source: source}
	p.children(block, Span{Style: look})
	return p.spans
}

func (p *phrase) write(text string, like Span) {
	if text == "" {
		return
	}
	if last := len(p.spans) - 1; last < 0 || p.spans[last].Style != like.Style || p.spans[last].URL != like.URL {
		p.spans = append(p.spans, like)
		p.tail.Reset()
	}
	p.tail.WriteString(text)
	p.spans[len(p.spans)-1].Text = p.tail.String()
}

func (p *phrase) children(node ast.Node, like Span) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.inline(child, like)
	}
}

func (p *phrase) inline(node ast.Node, like Span) {
	switch node := node.(type) {
	case *ast.Text:
		p.text(node, like)
	case *ast.CodeSpan:
		like.Style.Code = true
	case *ast.Emphasis:
		like.Style.Bold = like.Style.Bold || node.Level == 2
		like.Style.Italic = like.Style.Italic || node.Level == 1
	case *gfm.Strikethrough:
		like.Style.Strike = true
	case *gfm.TaskCheckBox:
		p.write(map[bool]string{false: "☐ ", true: "☑ "}[node.IsChecked], like)
	case *ast.AutoLink:
		p.autoLink(node, like)
	case *ast.RawHTML:
		p.write(lineBreakTag.ReplaceAllString(string(node.Segments.Value(p.source)), "\n"), like)
	case *ast.Link:
		p.link(node, resolve(string(node.Destination)), like)
		return
	case *ast.Image: // a link, so that nothing is fetched
		p.link(node, resolve(string(node.Destination)), like)
		return
	}
	p.children(node, like)
}

func (p *phrase) text(node *ast.Text, like Span) {
	value := string(node.Value(p.source))
	if node.IsRaw() {
		value = strings.ReplaceAll(value, "\n", " ")
	} else {
		value = resolve(value)
	}
	// In chat, a line break is meant as one.
	if node.SoftLineBreak() || node.HardLineBreak() {
		value += "\n"
	}
	p.write(value, like)
}

func (p *phrase) autoLink(node *ast.AutoLink, like Span) {
	target := string(node.URL(p.source))
	if node.AutoLinkType == ast.AutoLinkEmail {
		target = "mailto:" + target
	}
	if like.URL == "" && Linkable(target) {
		like.URL = target
	}
	p.write(string(node.Label(p.source)), like)
}

func (p *phrase) link(node ast.Node, target string, like Span) {
	if Linkable(target) && like.URL == "" {
		like.URL = target
	}
	p.children(node, like)
	switch {
	case !node.HasChildren():
		p.write(target, like)
	case like.URL == "" && target != "":
		p.write(" ("+target+")", like)
	}
}

// Linkable refuses schemes that would start a program or act inside a chat app.
func Linkable(target string) bool {
	parsed, err := url.Parse(target)
	if err != nil || len(target) > MaxURLBytes {
		return false
	}
	web := parsed.Scheme == "https" || parsed.Scheme == "http"
	return web && parsed.Host != "" || parsed.Scheme == "mailto" && parsed.Opaque != ""
}

// resolve reads Markdown's backslash escapes and entities.
func resolve(text string) string {
	if !strings.ContainsAny(text, `\&`) {
		return text
	}
	return escapeOrEntity.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '\\' {
			return found[1:]
		}
		// HTML would also read the "&copy" of "&copyright;".
		if decoded := html.UnescapeString(found); decoded == ";" || !strings.HasSuffix(decoded, ";") {
			return decoded
		}
		return found
	})
}

// Literal returns the lines of a block of code or HTML.
func Literal(source []byte, node ast.Node) string {
	lines := string(node.Lines().Value(source))
	if block, ok := node.(*ast.HTMLBlock); ok && block.HasClosure() {
		lines += string(block.ClosureLine.Value(source))
	}
	return strings.TrimSuffix(lines, "\n")
}
