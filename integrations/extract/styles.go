package extract

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// look is the part of a text's formatting that changes what it says.
type look struct{ hidden, struck, raised, lowered bool }

func (l *look) set(property, value string) {
	switch on := value != "0" && value != "false" && value != "off"; property {
	case "vanish":
		l.hidden = on
	case "strike":
		l.struck = on
	case "dstrike":
		l.struck = l.struck || on
	case "vertAlign":
		l.raised, l.lowered = value == "superscript", value == "subscript"
	}
}

// mark returns what stands before and after such a text.
func (l look) mark() [2]string {
	switch {
	case l.struck:
		return [2]string{"~~", "~~"}
	case l.raised:
		return [2]string{"^(", ")"}
	case l.lowered:
		return [2]string{"_(", ")"}
	}
	return [2]string{}
}

type property struct {
	XMLName xml.Name
	Value   string `xml:"val,attr"`
}

type listPlace struct {
	List  property `xml:"numId"`
	Level property `xml:"ilvl"`
}

type style struct {
	ID     string    `xml:"styleId,attr"`
	Parent property  `xml:"basedOn"`
	Place  listPlace `xml:"pPr>numPr"`
	Text   struct {
		Properties []property `xml:",any"`
	} `xml:"rPr"`
}

const listLevels = 9

type level struct {
	Number  uint     `xml:"ilvl,attr"`
	Start   property `xml:"start"`
	Format  property `xml:"numFmt"`
	Pattern property `xml:"lvlText"`
}

// counter holds the numbers of a list's last entry, at the levels that have begun.
type counter struct {
	number [listLevels]int
	begun  [listLevels]bool
}

// list is one use of a numbering. Uses of the same one count on together, unless they restart.
type list struct {
	levels   [listLevels]level
	restarts [listLevels]bool
	*counter
}

// styles holds what a Word file defines outside its text. The zero value defines nothing.
type styles struct {
	byID  map[string]style
	lists map[string]*list
}

func (d *document) readStyles() error {
	var sheet struct {
		Styles []style `xml:"style"`
	}
	var numbering struct {
		Kinds []struct {
			ID     string  `xml:"abstractNumId,attr"`
			Levels []level `xml:"lvl"`
		} `xml:"abstractNum"`
		Uses []struct {
			ID      string   `xml:"numId,attr"`
			Kind    property `xml:"abstractNumId"`
			Changes []struct {
				Number uint      `xml:"ilvl,attr"`
				Start  *property `xml:"startOverride"`
				Level  *level    `xml:"lvl"`
			} `xml:"lvlOverride"`
		} `xml:"num"`
	}
	for _, err := range []error{d.decode("word/styles.xml", &sheet), d.decode("word/numbering.xml", &numbering)} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if len(numbering.Kinds)+len(numbering.Uses) > mostParts {
		return ErrTooMuch
	}
	d.styles = styles{map[string]style{}, map[string]*list{}}
	for _, s := range sheet.Styles {
		d.styles.byID[s.ID] = s
	}
	kinds := map[string]list{}
	for _, kind := range numbering.Kinds {
		l := list{counter: &counter{}}
		for _, level := range kind.Levels {
			l.levels[level.Number%listLevels] = level
		}
		kinds[kind.ID] = l
	}
	for _, use := range numbering.Uses {
		l, defined := kinds[use.Kind.Value]
		for _, change := range use.Changes {
			at := change.Number % listLevels
			if change.Level != nil {
				l.levels[at] = *change.Level
			}
			if change.Start != nil {
				l.levels[at].Start, l.restarts[at] = *change.Start, true
			}
		}
		if defined {
			d.styles.lists[use.ID] = &l
		}
	}
	return nil
}

// lineage returns a style and those that it is based on.
func (s *styles) lineage(id string) (all []style) {
	const longest = 12 // they can form a ring
	for id != "" && len(all) < longest {
		all = append(all, s.byID[id])
		id = s.byID[id].Parent.Value
	}
	return all
}

// look lays a style over a look.
func (s *styles) look(id string, l look) look {
	const mostProperties = 50
	for _, style := range slices.Backward(s.lineage(id)) {
		for _, p := range style.Text.Properties[:min(len(style.Text.Properties), mostProperties)] {
			l.set(p.XMLName.Local, p.Value)
		}
	}
	return l
}

// label counts a paragraph in its list, and returns the number or the bullet that Word puts before it.
func (s *styles) label(p paragraph) string {
	id, depth := p.list.List.Value, p.list.Level.Value
	for _, style := range s.lineage(p.style) {
		id, depth = cmp.Or(id, style.Place.List.Value), cmp.Or(depth, style.Place.Level.Value)
	}
	l := s.lists[id]
	at, _ := strconv.Atoi(depth)
	if l == nil || at < 0 || at >= listLevels {
		return ""
	}
	l.number[at]++
	label := l.levels[at].Pattern.Value
	for above, level := range l.levels[:at+1] {
		if !l.begun[above] || l.restarts[above] {
			l.number[above], _ = strconv.Atoi(level.Start.Value)
			l.begun[above], l.restarts[above] = true, false
		}
		label = strings.Replace(label, "%"+strconv.Itoa(above+1), numeral(l.number[above], level.Format.Value), 1)
	}
	if clear(l.begun[at+1:]); l.levels[at].Format.Value == "bullet" {
		label = "-"
	}
	if label == "" {
		return ""
	}
	return strings.Repeat("  ", at) + label + " "
}

func numeral(n int, format string) string {
	var text string
	switch {
	case format == "none":
	case format == "decimalZero":
		text = fmt.Sprintf("%02d", n)
	case n < 1 || n > 999:
		text = strconv.Itoa(n)
	case strings.HasSuffix(format, "erLetter"):
		text = strings.Repeat(string(rune('a'+(n-1)%26)), 1+(n-1)/26)
	case strings.HasSuffix(format, "erRoman"):
		ones := strings.Split(",i,ii,iii,iv,v,vi,vii,viii,ix", ",")
		text = strings.NewReplacer("i", "c", "v", "d", "x", "m").Replace(ones[n/100]) + strings.NewReplacer("i", "x", "v", "l", "x", "c").Replace(ones[n/10%10]) + ones[n%10]
	default:
		text = strconv.Itoa(n)
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
