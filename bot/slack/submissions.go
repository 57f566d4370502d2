package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/message"
	"errand/bot/surface"
)

var errNoInput = errors.New("the form has faults, and no input to show them at")

// filledModal is a modal as Slack sends it back.
type filledModal struct {
	Type   string         `json:"type"`
	Action message.Action `json:"callback_id"`
	ID     string         `json:"private_metadata"`
	Title  struct {
		Text string `json:"text"`
	} `json:"title"`
	Blocks []struct {
		Type string `json:"type"`
		ID   string `json:"block_id"`
	} `json:"blocks"`
	State struct {
		Values map[string]map[string]entered `json:"values"`
	} `json:"state"`
}

// entered is an input's state, which has another key for each control.
type entered struct {
	Value   string   `json:"value"`
	Date    string   `json:"selected_date"`
	One     chosen   `json:"selected_option"`
	Several []chosen `json:"selected_options"`
}

type chosen struct {
	Value string `json:"value"`
}

func (e entered) text() string {
	var several []string
	for _, option := range e.Several {
		several = append(several, option.Value)
	}
	return cmp.Or(e.Value, e.Date, e.One.Value, strings.Join(several, ","))
}

// takeSubmission has no response if the modal may close. After an error, Slack
// keeps it open with what was typed.
func takeSubmission(ctx context.Context, inbox surface.Inbox, user string, filled filledModal) (response []byte, err error) {
	names, values := filled.inputs()
	faults, err := inbox.Submit(ctx, surface.Submission{User: user, Action: filled.Action, ID: filled.ID, Values: maps.Clone(values)})
	switch {
	case err != nil:
		return nil, fmt.Errorf("take form %s: %s", filled.Action, surface.WithoutValues(err.Error(), values))
	case len(faults) == 0:
		return nil, nil
	case len(names) == 0 && faults[""] != "":
		note := modal(message.Form{Title: filled.Title.Text, Intro: faults[""]})
		note.Submit = nil
		return json.Marshal(slackgo.NewUpdateViewSubmissionResponse(&note))
	case len(names) == 0:
		return nil, errNoInput
	}
	return json.Marshal(slackgo.NewErrorsViewSubmissionResponse(placeFaults(faults, names)))
}

func (m filledModal) inputs() (names []string, values map[string]string) {
	values = map[string]string{}
	for _, block := range m.Blocks {
		if block.Type == "input" {
			names = append(names, block.ID)
			values[block.ID] = m.State.Values[block.ID][inputAction].text()
		}
	}
	return names, values
}

// placeFaults moves to the first input what Slack would have no place for.
func placeFaults(faults map[string]string, inputs []string) map[string]string {
	placed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(faults)) {
		at := name
		if !slices.Contains(inputs, name) {
			at = inputs[0]
		}
		placed[at] = shorten(strings.TrimSpace(placed[at]+" "+faults[name]), maxLabelRunes)
	}
	return placed
}
