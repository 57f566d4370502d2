package manage

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"errand/approvals"
	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/conditions"
	"errand/locales"
	"errand/models"
	"errand/models/audit"
	"errand/models/people"
)

// Trial is a condition's answer to one call.
type Trial struct {
	// Event is nil for the example.
	Event *models.AuditEvent
	Met   bool
	// Problem says why it counts as met, if it could not be evaluated.
	Problem locales.Text
}

// TryCondition evaluates a condition for an example, if there is one, and for
// the latest calls whose arguments the actor may see. Nothing is sent.
func (k Clerk) TryCondition(source *access.Source, condition models.Condition, example string) (trials []Trial, err error) {
	const mostReplayed = 20
	if err := conditions.Check(condition.When); err != nil {
		return nil, catalog.Blame("when", err)
	}
	scope, filter := k.scope, audit.Filter{Integration: source.ID}.For(k.actor)
	names := map[string]string{}
	for _, tool := range source.Tools {
		if names[tool.Handle] = tool.Name; strings.EqualFold(tool.Name, condition.Tool) || strings.EqualFold(tool.Handle, condition.Tool) {
			filter.Tool = tool.Handle
		}
	}
	try := func(event *models.AuditEvent, person models.ID, tool, arguments string) error {
		caller, err := approvals.CallerOf(scope, person)
		if err != nil {
			return err
		}
		caller.Tool, caller.Arguments = tool, arguments
		trial := Trial{Event: event}
		if trial.Met, err = conditions.Met(condition.When, caller); err != nil {
			trial.Problem = locales.Of(err)
		}
		trials = append(trials, trial)
		return nil
	}
	if example != "" {
		err = try(nil, k.view.Person.ID, cmp.Or(names[filter.Tool], condition.Tool), example)
	}
	page, failure := audit.Browse(scope, filter, "")
	var seen []models.ID
	for _, event := range page.Events {
		if event.Arguments != "" && event.CallID != "" && len(seen) < mostReplayed && !slices.Contains(seen, event.CallID) && event.Event != "call.approved" && event.Event != "call.rejected" {
			seen, err = append(seen, event.CallID), cmp.Or(err, try(event, event.PersonID, names[event.Tool], event.Arguments))
		}
	}
	return trials, cmp.Or(failure, err)
}

// Explain says what the gate would do with a person's call.
func (k Clerk) Explain(email, handle, arguments string) (approvals.Explanation, error) {
	person, err := people.ByEmail(k.scope, email)
	if err != nil {
		return approvals.Explanation{}, catalog.Blame("person", err)
	}
	view, err := k.parts.Directory.View(k.ctx, k.actor.Workspace, person.ID)
	if err != nil {
		return approvals.Explanation{}, err
	}
	explanation, err := approvals.Explain(k.scope, k.actor, view, strings.TrimSpace(handle), json.RawMessage(strings.TrimSpace(arguments)))
	return explanation, catalog.Blame("arguments", err)
}
