package extract

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// prose reads Word's and PowerPoint's markup, which name text, paragraphs and tables alike.
// A table's row becomes a line with tabs.
type prose struct {
	text   *bytes.Buffer
	styles *styles
	// addresses holds the part's links by their ids.
	addresses map[string]string

	open      []string
	paragraph paragraph
	run       look
	// marked is where the last marked text ends, and with which mark.
	marked struct {
		end  int
		mark [2]string
	}
	link struct {
		address, until string
		from           int
	}
	// spans holds for each open cell how many further columns it covers.
	spans []int
}

type paragraph struct {
	style   string
	list    listPlace
	removed bool
}

// These repeat other text, or hold what was taken out or changed.
var skipped = []string{"Fallback", "moveFrom", "del", "pPrChange", "rPrChange", "tcPrChange", "trPrChange"}

var unread = map[string]string{"chart": "chart", "pic": "picture", "imagedata": "picture", "relIds": "diagram", "oleObj": "embedded file", "OLEObject": "embedded file"}

var linkField = regexp.MustCompile(`^\s*HYPERLINK\s+"([^"]+)"`)

func (p *prose) read(ctx context.Context, markup *xml.Decoder) error {
	const deepest = 200
	skipping := 0
	for {
		token, err := markup.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err := cmp.Or(err, overfull(ctx, p.text)); err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if p.open = append(p.open, token.Name.Local); len(p.open) > deepest {
				return ErrTooMuch
			}
			p.paragraph.removed = p.paragraph.removed || p.at("pPr", "rPr", "del") || p.at("pPr", "rPr", "moveFrom")
			if skipping > 0 || slices.Contains(skipped, token.Name.Local) {
				skipping++
			} else {
				p.begin(token)
			}
		case xml.CharData:
			if skipping == 0 {
				p.characters(token)
			}
		case xml.EndElement:
			if skipping > 0 {
				skipping--
			} else {
				p.finish(token.Name.Local)
			}
			p.open = p.open[:len(p.open)-1]
		}
	}
}

// at reports whether the innermost open elements are these.
func (p *prose) at(names ...string) bool {
	return slices.Equal(p.open[max(0, len(p.open)-len(names)):], names)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (p *prose) begin(element xml.StartElement) {
	const mostColumns = 63
	name, value := element.Name.Local, attribute(element, "val")
	count, _ := strconv.Atoi(value)
	switch {
	case name == "p":
		p.paragraph = paragraph{}
	case name == "r", name == "fld":
		p.run = p.styles.look(p.paragraph.style, look{})
	case p.at("r", "rPr"): // PowerPoint has attributes where Word has elements
		if strike := attribute(element, "strike"); strike != "" {
			p.run.struck = strike != "noStrike"
		}
		if shift, err := strconv.Atoi(strings.TrimSuffix(attribute(element, "baseline"), "%")); err == nil {
			p.run.raised, p.run.lowered = shift > 0, shift < 0
		}
	case p.at("r", "rPr", "rStyle"):
		p.run = p.styles.look(value, p.run)
	case p.at("r", "rPr", "hlinkClick"):
		p.link.address, p.link.until, p.link.from = p.addresses[attribute(element, "id")], "r", p.text.Len()
	case p.at("r", "rPr", name):
		p.run.set(name, value)
	case name == "hyperlink":
		p.link.address, p.link.until, p.link.from = p.addresses[attribute(element, "id")], name, p.text.Len()
	case p.at("pPr", "pStyle"):
		p.paragraph.style = value
	case p.at("numPr", "numId"):
		p.paragraph.list.List.Value = value
	case p.at("numPr", "ilvl"):
		p.paragraph.list.Level.Value = value
	case name == "tc":
		p.spans = append(p.spans, 0)
	case p.at("tc", "tcPr", "gridSpan"):
		p.spans[len(p.spans)-1] = min(max(count, 1), mostColumns) - 1
	case name == "gridBefore":
		p.text.WriteString(strings.Repeat("\t", min(max(count, 0), mostColumns)))
	case unread[name] != "":
		if p.text.WriteString("[" + unread[name] + ", not read]"); !slices.Contains(p.open, "p") {
			p.text.WriteByte('\n')
		}
	}
}

func (p *prose) characters(words []byte) {
	switch {
	case p.run.hidden:
	case p.at("instrText"):
		if address := linkField.FindSubmatch(words); address != nil {
			p.text.WriteString("<" + string(address[1]) + "> ")
		}
	case p.at("t"):
		mark := p.run.mark()
		if p.marked.end == p.text.Len() && p.marked.mark == mark { // Word splits runs at will
			p.text.Truncate(p.text.Len() - len(mark[1]))
		} else {
			p.text.WriteString(mark[0])
		}
		p.text.Write(words)
		p.text.WriteString(mark[1])
		p.marked.end, p.marked.mark = p.text.Len(), mark
	}
}

func (p *prose) finish(name string) {
	switch {
	case name == p.link.until:
		if label := p.text.Bytes()[min(p.link.from, p.text.Len()):]; p.link.address != "" && len(label) > 0 && string(label) != p.link.address {
			p.text.WriteString(" <" + p.link.address + ">")
		}
		p.link.until = ""
	case p.at("p", "pPr") && !p.paragraph.removed:
		p.text.WriteString(p.styles.label(p.paragraph))
	case p.at("r", "tab"):
		p.text.WriteByte('\t')
	case name == "noBreakHyphen":
		p.text.WriteByte('-')
	case (name == "p" || name == "br") && len(p.spans) > 0:
		p.replaceEnd(" ", " ")
	case name == "p", name == "br", name == "cr":
		p.text.WriteByte('\n')
	case name == "tc":
		last := len(p.spans) - 1
		p.replaceEnd(" ", strings.Repeat("\t", 1+p.spans[last]))
		p.spans = p.spans[:last]
	case name == "tr":
		p.replaceEnd("\t", "\n")
	}
}

func (p *prose) replaceEnd(trim, with string) {
	p.text.Truncate(len(bytes.TrimSuffix(p.text.Bytes(), []byte(trim))))
	p.text.WriteString(with)
	p.marked.end = 0
}
