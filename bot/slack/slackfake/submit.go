package slackfake

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const maxTypedRunes = 3000

type submission struct {
	Type string `json:"type"`
	User named  `json:"user"`
	Team named  `json:"team"`
	View struct {
		ID       string            `json:"id"`
		Callback string            `json:"callback_id"`
		Metadata string            `json:"private_metadata"`
		Blocks   []json.RawMessage `json:"blocks"`
		State    struct {
			Values map[string]map[string]typed `json:"values"`
		} `json:"state"`
	} `json:"view"`
}

type typed struct {
	Type    string   `json:"type"`
	Value   *string  `json:"value"` // null if left empty
	Date    *string  `json:"selected_date,omitempty"`
	One     *option  `json:"selected_option,omitempty"`
	Several []option `json:"selected_options,omitempty"`
}

// Submit fills in a modal by the names of its inputs, even if it has closed
// since. It returns the faults that the app shows beside them, and its status.
// The others keep what they opened with. What Slack's own form would not send fails the test.
func (u *User) Submit(modal Modal, values map[string]string) (faults map[string]string, status int) {
	s := u.server
	status, response := s.send("interactive", encode(u.fill(modal, values)), 0)
	if status != http.StatusOK {
		return nil, status
	}
	if len(response) == 0 {
		s.change(func() { s.modals = slices.DeleteFunc(s.modals, func(m Modal) bool { return m.id == modal.id }) })
		return nil, status
	}
	var answer struct {
		Action string            `json:"response_action"`
		Errors map[string]string `json:"errors"`
	}
	if json.Unmarshal(response, &answer) != nil || answer.Action != "errors" || len(answer.Errors) == 0 {
		s.t.Errorf("slackfake: a modal can't show %s", response)
	}
	s.requireInputs(modal, answer.Errors)
	return answer.Errors, status
}

func (u *User) fill(modal Modal, values map[string]string) submission {
	u.server.requireInputs(modal, values)
	filled := submission{Type: "view_submission", User: named{u.ID}, Team: named{Team}}
	view := &filled.View
	view.ID, view.Callback, view.Metadata, view.Blocks = modal.id, modal.parsed.Callback, modal.parsed.Metadata, modal.parsed.Blocks
	view.State.Values = map[string]map[string]typed{}
	for _, input := range modal.Inputs {
		value, changed := values[input.Name]
		if !changed {
			value = input.Value
		}
		if value == "" && !input.Optional || utf8.RuneCountInString(value) > maxTypedRunes {
			u.server.t.Errorf("slackfake: input %q is empty or too long", input.Name)
		}
		view.State.Values[input.Name] = map[string]typed{input.action: u.server.enter(input, value)}
	}
	return filled
}

func (s *Server) enter(input Input, value string) typed {
	state := typed{Type: input.Type}
	switch {
	case value == "":
	case input.Type == "datepicker":
		state.Date = &value
	case input.options == nil:
		state.Value = &value
	default:
		for label := range strings.SplitSeq(value, ",") {
			at := slices.IndexFunc(input.options, func(o option) bool { return (&reader{post: &Post{}}).plain(&o.Text, 75) == label })
			switch {
			case at < 0:
				s.t.Errorf("slackfake: input %q has no option %q", input.Name, label)
			case input.Type == "static_select":
				state.One = &input.options[at]
			default:
				state.Several = append(state.Several, input.options[at])
			}
		}
	}
	return state
}

func (s *Server) requireInputs(modal Modal, byName map[string]string) {
	for name := range byName {
		if !modal.has(name) {
			s.t.Errorf("slackfake: no input %q in the modal %q", name, modal.Title)
		}
	}
}
