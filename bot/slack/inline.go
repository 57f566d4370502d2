package slack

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
	spans  []span
	// tail is the last span's text, which grows without being copied.
	tail strings.Builder
}

func (d document) spans(block ast.Node, look style) []span {
	p := phrase{source: d.source}
	p.children(block, span{style: look})
	return p.spans
}

func (p *phrase) write(text string, like span) {
	if text == "" {
		return
	}
	if last := len(p.spans) - 1; last < 0 || p.spans[last].style != like.style || p.spans[last].url != like.url {
		p.spans = append(p.spans, like)
		p.tail.Reset()
	}
	p.tail.WriteString(text)
	p.spans[len(p.spans)-1].text = p.tail.String()
}

func (p *phrase) children(node ast.Node, like span) {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.inline(child, like)
	}
}

func (p *phrase) inline(node ast.Node, like span) {
	switch node := node.(type) {
	case *ast.Text:
		p.text(node, like)
	case *ast.CodeSpan:
		like.style.Code = true
	case *ast.Emphasis:
		like.style.Bold = like.style.Bold || node.Level == 2
		like.style.Italic = like.style.Italic || node.Level == 1
	case *gfm.Strikethrough:
		like.style.Strike = true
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

func (p *phrase) text(node *ast.Text, like span) {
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

func (p *phrase) autoLink(node *ast.AutoLink, like span) {
	target := string(node.URL(p.source))
	if node.AutoLinkType == ast.AutoLinkEmail {
		target = "mailto:" + target
	}
	if like.url == "" && linkable(target) {
		like.url = target
	}
	p.write(string(node.Label(p.source)), like)
}

func (p *phrase) link(node ast.Node, target string, like span) {
	if linkable(target) && like.url == "" {
		like.url = target
	}
	p.children(node, like)
	switch {
	case !node.HasChildren():
		p.write(target, like)
	case like.url == "" && target != "":
		p.write(" ("+target+")", like)
	}
}

// linkable refuses schemes that would start a program or act inside Slack.
func linkable(target string) bool {
	parsed, err := url.Parse(target)
	if err != nil || len(target) > maxURLBytes {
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
