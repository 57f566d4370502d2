package extract

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"errand/locales"
)

// The limits of an archive. archive/zip holds each part to the size that it declares.
const mostParts, mostMarkup, mostUnpacked = 10_000, 48 << 20, 128 << 20

// document is an Office file, with its text so far.
type document struct {
	parts  *zip.Reader
	text   bytes.Buffer
	styles styles
	caveat locales.Text
}

func office(ctx context.Context, data []byte) (Content, error) {
	parts, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return Content{}, err
	}
	d := &document{parts: parts}
	switch {
	case d.isBomb():
		err = ErrTooMuch
	case d.has("word/document.xml"), d.has("word/document2.xml"):
		err = d.word(ctx)
	case d.has("ppt/presentation.xml"):
		err = d.slides(ctx)
	case d.has("xl/workbook.xml"):
		err = d.sheets(ctx, data)
	default:
		err = ErrKind
	}
	return Content{Text: d.text.String(), Caveat: d.caveat}, err
}

func (d *document) isBomb() bool {
	var all, markup uint64
	for _, part := range d.parts.File {
		size := min(part.UncompressedSize64, mostUnpacked+1)
		if all += size; !strings.Contains(part.Name, "/media/") {
			markup += size
		}
	}
	return len(d.parts.File) > mostParts || all > mostUnpacked || markup > mostMarkup
}

func (d *document) has(name string) bool {
	return slices.ContainsFunc(d.parts.File, func(part *zip.File) bool { return part.Name == name })
}

func (d *document) word(ctx context.Context) error {
	if err := d.readStyles(); err != nil {
		return err
	}
	for _, role := range []string{"document", "header", "footer", "footnotes", "endnotes", "comments"} {
		names, _ := fs.Glob(d.parts, "word/"+role+"*.xml") // the pattern is valid
		for _, name := range names {
			if err := d.section(ctx, role, name); err != nil {
				return err
			}
		}
	}
	return nil
}

// slides goes in the order of the show, which is not that of the parts' names.
func (d *document) slides(ctx context.Context) error {
	const show = "ppt/presentation.xml"
	var list struct {
		Slides []struct {
			Attributes []xml.Attr `xml:",any,attr"`
		} `xml:"sldIdLst>sldId"`
	}
	links, err := d.links(show)
	if err := errors.Join(err, d.decode(show, &list)); err != nil {
		return err
	}
	if len(list.Slides) > mostPages {
		return ErrTooMuch
	}
	for index, slide := range list.Slides {
		at := slices.IndexFunc(links, func(l link) bool {
			return slices.ContainsFunc(slide.Attributes, func(a xml.Attr) bool { return a.Name.Space != "" && a.Value == l.ID })
		})
		if at < 0 {
			return ErrBroken
		}
		if err := d.slide(ctx, index+1, links[at].Target); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) slide(ctx context.Context, number int, name string) error {
	if err := d.section(ctx, fmt.Sprintf("slide %d", number), name); err != nil {
		return err
	}
	links, err := d.links(name)
	if at := slices.IndexFunc(links, func(l link) bool { return strings.HasSuffix(l.Type, "/notesSlide") }); at >= 0 {
		return d.section(ctx, fmt.Sprintf("notes on slide %d", number), links[at].Target)
	}
	return err
}

const external = "External"

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
	Mode   string `xml:"TargetMode,attr"`
}

// links returns the parts and addresses that one part refers to.
func (d *document) links(from string) ([]link, error) {
	var found struct {
		Links []link `xml:"Relationship"`
	}
	folder, name := path.Split(from)
	if err := d.decode(folder+"_rels/"+name+".rels", &found); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for at, l := range found.Links {
		if l.Mode == external {
			continue
		}
		target, absolute := strings.CutPrefix(l.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		found.Links[at].Target = target
	}
	return found.Links, nil
}

func (d *document) decode(name string, into any) error {
	const largestIndex = 8 << 20
	part, err := d.parts.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	return xml.NewDecoder(io.LimitReader(part, largestIndex)).Decode(into)
}

// section adds a part's text under a heading, if it has any.
func (d *document) section(ctx context.Context, heading, name string) error {
	part, err := d.parts.Open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	links, err := d.links(name)
	if err != nil {
		return err
	}
	reader := prose{text: &d.text, styles: &d.styles, addresses: map[string]string{}}
	for _, l := range links {
		if l.Mode == external {
			reader.addresses[l.ID] = l.Target
		}
	}
	before := d.text.Len()
	fmt.Fprintf(&d.text, "[%s]\n", heading)
	start := d.text.Len()
	if err = reader.read(ctx, xml.NewDecoder(part)); len(bytes.TrimSpace(d.text.Bytes()[start:])) == 0 {
		d.text.Truncate(before)
	}
	return err
}
