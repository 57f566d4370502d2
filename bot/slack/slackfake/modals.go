package slackfake

import (
	"encoding/json"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Modal is a dialog that a user has open.
type Modal struct {
	Title, Submit, Close string
	// Text is what shows apart from the inputs.
	Text   string
	Inputs []Input
	// View is the view argument.
	View json.RawMessage

	id, user string
	parsed   view
}

// Input is a text box, a date or a list. Its Name is its block's id.
type Input struct {
	Name, Label, Hint   string
	Optional, Multiline bool
	// Type is its element's. Value is what it opens with: for a list, labels joined by commas.
	Type, Value string

	options []option
	action  string
}

type view struct {
	Type     string            `json:"type"`
	Title    object            `json:"title"`
	Submit   *object           `json:"submit"`
	Close    *object           `json:"close"`
	Callback string            `json:"callback_id"`
	Metadata string            `json:"private_metadata"`
	Blocks   []json.RawMessage `json:"blocks"`
}

type viewBlock struct {
	object
	ID       string  `json:"block_id"`
	Label    object  `json:"label"`
	Hint     *object `json:"hint"`
	Optional bool    `json:"optional"`
	Element  struct {
		Type      string   `json:"type"`
		Action    string   `json:"action_id"`
		Multiline bool     `json:"multiline"`
		Value     string   `json:"initial_value"`
		Date      string   `json:"initial_date"`
		Options   []option `json:"options"`
		One       *option  `json:"initial_option"`
		Several   []option `json:"initial_options"`
	} `json:"element"`
}

// Modals returns the modal that a user has open, if any.
func (s *Server) Modals(user *User) []Modal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.modalsOf(user)
}

// WaitModal returns a user's modal, once one is open.
func (s *Server) WaitModal(user *User) Modal {
	s.t.Helper()
	var open []Modal
	s.require("a modal", func() bool {
		open = s.modalsOf(user)
		return len(open) > 0
	})
	return open[0]
}

func (s *Server) modalsOf(user *User) []Modal {
	return slices.DeleteFunc(slices.Clone(s.modals), func(m Modal) bool { return m.user != user.ID })
}

func (s *Server) openView(args url.Values) reply {
	trigger := s.triggers[args.Get("trigger_id")]
	modal, valid := readModal(json.RawMessage(args.Get("view")))
	switch {
	case !valid:
		return reply{Error: "invalid_arguments"}
	case trigger == nil:
		return reply{Error: "invalid_trigger_id"}
	case trigger.used:
		return reply{Error: "exchanged_trigger_id"}
	case trigger.expired:
		return reply{Error: "expired_trigger_id"}
	}
	trigger.used, modal.user, modal.id = true, trigger.user, "V"+s.nextTS()
	s.modals = append(slices.DeleteFunc(s.modals, func(m Modal) bool { return m.user == modal.user }), modal)
	return reply{}
}

func readModal(raw json.RawMessage) (modal Modal, valid bool) {
	var v view
	r := reader{post: &Post{}}
	r.require(json.Unmarshal(raw, &v) == nil && v.Type == "modal" && len(v.Callback) <= 255 && len(v.Metadata) <= 3000 && len(v.Blocks) <= 100)
	modal = Modal{Title: r.plain(&v.Title, 24), Submit: r.plain(v.Submit, 24), Close: r.plain(v.Close, 24), View: raw, parsed: v}
	for _, encoded := range v.Blocks {
		var block viewBlock
		r.require(json.Unmarshal(encoded, &block) == nil && block.Type != "markdown")
		if block.Type != "input" {
			r.block(block.object)
			continue
		}
		r.require(v.Submit != nil && slices.Contains([]string{"plain_text_input", "datepicker", "static_select", "multi_static_select"}, block.Element.Type) && len(block.ID) <= 255 && !modal.has(block.ID))
		modal.Inputs = append(modal.Inputs, Input{
			Name: block.ID, Label: r.plain(&block.Label, 2000), Hint: r.plain(block.Hint, 2000),
			Optional: block.Optional, Multiline: block.Element.Multiline, action: block.Element.Action,
			Type: block.Element.Type, Value: r.initial(block), options: block.Element.Options,
		})
	}
	modal.Text = strings.TrimSuffix(r.text.String(), "\n")
	return modal, !r.invalid
}

type option struct {
	Text  object `json:"text"`
	Value string `json:"value"`
}

// initial checks an input's element, and returns what it holds.
func (r *reader) initial(block viewBlock) string {
	e := block.Element
	r.require(utf8.RuneCountInString(e.Value) <= maxTypedRunes && len(e.Options) <= 100 && strings.HasSuffix(e.Type, "select") == (len(e.Options) > 0))
	_, err := time.Parse(time.DateOnly, e.Date)
	r.require(e.Date == "" || err == nil)
	for _, o := range e.Options {
		r.require(r.plain(&o.Text, 75) != "" && o.Value != "" && len(o.Value) <= 150)
	}
	if e.One != nil {
		e.Several = []option{*e.One}
	}
	var labels []string
	for _, chosen := range e.Several {
		r.require(slices.ContainsFunc(e.Options, func(o option) bool { return reflect.DeepEqual(o, chosen) }))
		labels = append(labels, r.plain(&chosen.Text, 75))
	}
	return e.Value + e.Date + strings.Join(labels, ",")
}

func (m Modal) has(input string) bool {
	return slices.ContainsFunc(m.Inputs, func(other Input) bool { return other.Name == input })
}

// plain reads a text object that may be absent, and may not be mrkdwn.
func (r *reader) plain(text *object, limit int) string {
	if text == nil {
		return ""
	}
	r.require(text.Type == "plain_text")
	return r.counted(*text, limit)
}
