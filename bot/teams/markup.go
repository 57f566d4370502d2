package teams

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/net/html"

	"errand/bot/surface"
)

// prose is what a message's HTML says.
type prose struct {
	words []byte
	// quotes are the messages that it replies to or forwards.
	quotes []surface.Quoted
	// emoji holds the addresses of pictures that stand for a character.
	emoji []string
}

func readMarkup(markup string) (p prose) {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil { // nested too deeply to tell whose words are whose
		return prose{quotes: []surface.Quoted{{Text: markup}}}
	}
	p.children(root, false)
	return p
}

func (p *prose) text() string { return strings.TrimSpace(string(p.words)) }

func (p *prose) write(text string) { p.words = append(p.words, text...) }

func (p *prose) endLine() {
	if len(p.words) > 0 && p.words[len(p.words)-1] != '\n' {
		p.words = append(bytes.TrimRight(p.words, " "), '\n')
	}
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (p *prose) children(node *html.Node, code bool) {
	for child := range node.ChildNodes() {
		switch {
		case child.Type == html.ElementNode:
			p.element(child, code)
		case child.Type != html.TextNode:
		case code || strings.Trim(child.Data, " \t\n") != "" || !strings.Contains(child.Data, "\n"): // not the gap between two blocks
			p.write(strings.ReplaceAll(child.Data, noBreak, " "))
		}
	}
}

// element goes by the tags of Graph, and by the item types of a client's own HTML.
func (p *prose) element(node *html.Node, code bool) {
	switch path.Base(cmp.Or(attribute(node, "itemtype"), node.Data)) {
	case "Reply", "Forward":
		p.quote(node)
		return
	case "CodeBlockEditor", "style", "script":
		return
	case "Emoji", "emoji":
		p.write(attribute(node, "alt"))
		p.emoji = append(p.emoji, attribute(node, "src"))
	case "Mention", "at":
		p.write("@")
	}
	switch node.Data {
	case "br":
		p.write("\n")
	case "a":
		from := len(p.words)
		p.children(node, code)
		p.link(strings.TrimSpace(string(p.words[min(from, len(p.words)):])), attribute(node, "href"))
	case "td", "th":
		p.children(node, code)
		p.words = append(bytes.TrimRight(p.words, " \n"), '\t')
	case "p", "div", "tr", "li", "pre", "blockquote", "h1", "h2", "h3", "h4":
		if node.PrevSibling != nil { // a first child goes on where its parent began
			p.endLine()
		}
		if node.Data == "li" {
			p.write("- ")
		}
		p.children(node, code || node.Data == "pre")
		p.endLine()
	case "ul", "ol", "table":
		p.endLine()
		fallthrough
	default:
		p.children(node, code)
	}
}

// link adds an address, unless Teams made it from what was typed.
func (p *prose) link(label, address string) {
	_, bare, _ := strings.Cut(strings.TrimSuffix(address, "/"), ":")
	switch typed := strings.TrimSuffix(label, "/"); {
	case address == "", typed == strings.TrimSuffix(address, "/"), typed == strings.TrimPrefix(bare, "//"), strings.HasPrefix(address, "tel:"):
	default:
		p.write(" (" + strings.TrimPrefix(address, "mailto:") + ")")
	}
}

func (p *prose) quote(node *html.Node) {
	var author, said prose
	for child := range node.ChildNodes() {
		if attribute(child, "itemprop") == "mri" {
			author.children(child, false)
			node.RemoveChild(child)
			break
		}
	}
	said.children(node, false)
	p.quotes = append(append(p.quotes, surface.Quoted{Author: author.text(), Text: said.text()}), said.quotes...)
	p.emoji = append(p.emoji, said.emoji...)
}

// quoted makes one of all the quotes that have words, or is nil.
func (p *prose) quoted() *surface.Quoted {
	var all []string
	var last surface.Quoted
	for _, q := range p.quotes {
		if q.Text != "" {
			all, last = append(all, strings.TrimPrefix(q.Author+": ", ": ")+q.Text), q
		}
	}
	switch len(all) {
	case 0:
		return nil
	case 1:
		return &last
	}
	return &surface.Quoted{Text: strings.Join(all, "\n\n")}
}

// cardWords returns what a card shows, without what its buttons would send.
func cardWords(card gjson.Result) (words []string) {
	card.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "actions", "selectAction", "potentialAction", "buttons":
		case "text", "title", "subtitle", "name", "value", "activityTitle":
			if value.Str != "" {
				words = append(words, value.Str)
			}
		default:
			if value.Type == gjson.JSON {
				words = append(words, cardWords(value)...)
			}
		}
		return true
	})
	return words
}
