package lobby

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"errand/approvals"
	"errand/approvals/policy"
	"errand/bot/commands"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/models"
)

const mostSuggestions = 4

// Host speaks to one person.
type Host struct {
	View      *access.View
	HasModel  bool
	PublicURL string
}

// ready returns the integrations that would answer now, those with the person's own account first.
func (h Host) ready() []*access.Source {
	var own, others []*access.Source
	for _, source := range h.View.Sources {
		switch usable := func(tool *access.Tool) bool { return approvals.Rule(source, tool).Effect != policy.Refuse }; {
		case !source.Obstacle.IsZero() || !slices.ContainsFunc(source.Tools, usable):
		case source.Account.Account != nil && source.Account.OwnerID == h.View.Person.ID:
			own = append(own, source)
		default:
			others = append(others, source)
		}
	}
	return append(own, others...)
}

func (h Host) suggested() []*access.Source {
	ready := h.ready()
	return ready[:min(len(ready), mostSuggestions)]
}

// Suggestions returns a question for each of a few connected integrations, or else a call for help.
func (h Host) Suggestions() (all []message.Suggestion) {
	for _, source := range h.suggested() {
		all = append(all, h.suggestion(source))
	}
	if len(all) == 0 {
		return []message.Suggestion{{Title: h.View.Lang().T("suggest.help"), Text: string(commands.Help)}}
	}
	return all
}

// Suggestion returns the question behind a button, if its integration is still ready.
func (h Host) Suggestion(id models.ID) (message.Suggestion, bool) {
	source := h.View.SourceByID(id)
	if !slices.Contains(h.ready(), source) {
		return message.Suggestion{}, false
	}
	return h.suggestion(source), true
}

// suggestion never proposes an action. It names a tool by its handle, as a
// source's own words must not pass for the person's.
func (h Host) suggestion(source *access.Source) message.Suggestion {
	lang := h.View.Lang()
	for _, tool := range source.Tools {
		if !tool.ReadOnly || tool.Role != "" || !approvals.Rule(source, tool).Runs() || gjson.GetBytes(tool.Schema, "required.0").Exists() {
			continue
		}
		s := message.Suggestion{Title: source.Title + ": " + tool.Called().In(lang), Text: fmt.Sprint(commands.Run, " ", tool.Handle)}
		if h.HasModel {
			s.Text = lang.T("suggest.read", "Tool", tool.Handle)
		}
		return s
	}
	s := message.Suggestion{Title: lang.T("suggest.explore", "Integration", source.Title), Text: fmt.Sprint(commands.Tools, " ", source.Name)}
	if h.HasModel {
		s.Text = s.Title
	}
	return s
}

func (h Host) suggestionButtons() (buttons []message.Button) {
	for _, source := range h.suggested() {
		buttons = append(buttons, message.Button{Action: message.Suggest, ID: string(source.ID), Label: h.suggestion(source).Title})
	}
	return buttons
}
