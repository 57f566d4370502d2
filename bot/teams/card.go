package teams

import (
	"regexp"
	"strings"

	"errand/bot/message/markdown"
)

// card is an Adaptive Card. All its text lies in text runs, which unlike text
// blocks and fact sets are not read as Markdown.
type card struct {
	Type    string    `json:"type"`
	Version string    `json:"version"`
	Body    []element `json:"body"`
	Actions []action  `json:"actions,omitempty"`
	Teams   struct {
		Width string `json:"width"`
	} `json:"msteams"`
}

func newCard(body []element, actions ...action) card {
	c := card{Type: "AdaptiveCard", Version: "1.5", Body: body, Actions: actions}
	c.Teams.Width = "Full"
	return c
}

func (c card) attached() attachment { return attachment{ContentType: cardType, Content: c} }

// element has the properties of all the kinds that Errand uses.
type element struct {
	Type      string `json:"type"`
	Spacing   string `json:"spacing,omitempty"`
	Separator bool   `json:"separator,omitempty"`
	Style     string `json:"style,omitempty"`
	Align     string `json:"horizontalAlignment,omitempty"`

	Inlines []run     `json:"inlines,omitempty"`
	Items   []element `json:"items,omitempty"`
	Actions []action  `json:"actions,omitempty"`

	Columns []column  `json:"columns,omitempty"`
	Rows    []element `json:"rows,omitempty"`
	Cells   []element `json:"cells,omitempty"`

	ID        string   `json:"id,omitempty"`
	Label     string   `json:"label,omitempty"`
	Value     string   `json:"value,omitempty"`
	Multiline bool     `json:"isMultiline,omitempty"`
	Required  bool     `json:"isRequired,omitempty"`
	Missing   string   `json:"errorMessage,omitempty"`
	Choices   []choice `json:"choices,omitempty"`
	Several   bool     `json:"isMultiSelect,omitempty"`
}

type choice struct {
	Title string `json:"title"`
	Value string `json:"value"`
}

type column struct {
	Width int `json:"width"`
}

type run struct {
	Type   string  `json:"type"`
	Text   string  `json:"text"`
	Weight string  `json:"weight,omitempty"`
	Size   string  `json:"size,omitempty"`
	Color  string  `json:"color,omitempty"`
	Font   string  `json:"fontType,omitempty"`
	Italic bool    `json:"italic,omitempty"`
	Strike bool    `json:"strikethrough,omitempty"`
	Subtle bool    `json:"isSubtle,omitempty"`
	Link   *action `json:"selectAction,omitempty"`
}

const bolder, monospace = "Bolder", "Monospace"

type action struct {
	Type   string  `json:"type"`
	Title  string  `json:"title,omitempty"`
	Style  string  `json:"style,omitempty"`
	URL    string  `json:"url,omitempty"`
	Verb   string  `json:"verb,omitempty"`
	Data   *press  `json:"data,omitempty"`
	Inputs string  `json:"associatedInputs,omitempty"`
	Older  *action `json:"fallback,omitempty"`
}

// openURL is nil for an address that would start a program.
func openURL(address string) *action {
	if !markdown.Linkable(address) {
		return nil
	}
	return &action{Type: "Action.OpenUrl", URL: address}
}

// Even in a run, a client replaces {{DATE(…)}} and {{TIME(…)}}.
var dateFunction = regexp.MustCompile(`\{\{(?i:DATE|TIME)\(\d{4}-\d\d-\d\dT`)

// line joins runs. It cuts them where a client would see a function, and is never empty.
func line(runs ...run) element {
	block := element{Type: "RichTextBlock"}
	for _, r := range runs {
		r.Type = "TextRun"
		text, from := r.Text, 0
		for _, found := range append(dateFunction.FindAllStringIndex(text, -1), []int{len(text) - 1}) {
			if r.Text, from = text[from:found[0]+1], found[0]+1; r.Text != "" {
				block.Inlines = append(block.Inlines, r)
			}
		}
	}
	if len(block.Inlines) == 0 {
		block.Inlines = []run{{Type: "TextRun", Text: noBreak}}
	}
	return block
}

func (e element) close() element {
	e.Spacing = "Small"
	return e
}

func box(items ...element) element {
	return element{Type: "Container", Style: "emphasis", Items: items}
}

const noBreak = "\u00a0"

var spaces = strings.NewReplacer("\t", strings.Repeat(noBreak, 4), "\n ", "\n"+noBreak, "  ", " "+noBreak)

// verbatim keeps the spaces that a client would fold.
func verbatim(text string) run { return run{Text: spaces.Replace("\n" + text)[1:], Font: monospace} }
