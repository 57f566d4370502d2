package approvals

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/integrations/conditions"
	"errand/locales"
	"errand/models"
)

// Explanation is what the gate would do with a call.
type Explanation struct {
	policy.Ruling
	// Obstacle says why it could not run even if it were allowed.
	Obstacle locales.Text
	Account  string
	// Approvers are set if it needs approval.
	Approvers []*models.Person
	// Unchecked is set if conditions were left out, for want of arguments.
	Unchecked bool
	// IfExposed is set if it would need a card once the conversation has read from elsewhere.
	IfExposed bool
}

// Outcome sums it up in a word.
func (e Explanation) Outcome() string {
	switch {
	case e.Effect == policy.Refuse || !e.Obstacle.IsZero():
		return "refused"
	case e.Runs():
		return "runs"
	case e.Permission == models.Approve:
		return "approve"
	}
	return "confirm"
}

// Explain tells an admin what would become of a person's call. It runs and records nothing.
func Explain(scope models.Scope, actor models.Actor, view *access.View, handle string, arguments json.RawMessage) (e Explanation, err error) {
	if !actor.IsAdmin() {
		return e, locales.E("rule.admins_only")
	}
	source, tool := view.Tool(handle)
	switch {
	case !view.Person.Active:
		return Explanation{Obstacle: locales.T("explain.inactive")}, nil
	case tool == nil:
		return Explanation{Obstacle: whyUnreached(view, handle)}, nil
	case len(arguments) > 0:
		if arguments, err = tool.Input.Check(arguments); err != nil {
			return e, err
		}
	}
	a := attempt{view: view, source: source, tool: tool, call: &models.Call{PersonID: view.Person.ID, IntegrationID: source.ID, Action: !tool.ReadOnly, Arguments: cmp.Or(string(arguments), "{}")}}
	a.call.Fingerprint, a.facts = fingerprint(a.call, tool), a.judge()
	if len(arguments) == 0 {
		needsThem := func(c models.Condition) bool { return conditions.ReadsArguments(c.When) }
		e.Unchecked = slices.ContainsFunc(source.Conditions, func(c models.Condition) bool { return a.facts.Under(c) && needsThem(c) })
		a.facts.Met = slices.DeleteFunc(a.facts.Met, needsThem)
	}
	e.Ruling, _, err = a.weigh(scope, "")
	e.Obstacle, e.Account = source.ObstacleTo(tool).Cause, shown(view, source, tool).AuditAccount
	a.facts.Untrusted, a.facts.OnlyOwn = []locales.Text{locales.T("untrusted.messages")}, false
	e.IfExposed = policy.Rule(a.facts).Effect != e.Effect
	if err == nil && e.Permission == models.Approve && e.Effect == policy.Ask {
		e.Approvers, err = a.approvers(scope)
		if short, ok := errors.AsType[*locales.Error](err); ok {
			e.Obstacle, err = short.Text, nil
		}
	}
	return e, err
}

func whyUnreached(view *access.View, handle string) locales.Text {
	name, _, _ := strings.Cut(handle, "_")
	switch {
	case slices.ContainsFunc(view.Unaccepted, func(s *access.Source) bool { return s.Name == name }):
		return locales.T("explain.unaccepted", "Name", name)
	case view.Source(name) == nil && slices.ContainsFunc(view.Stocks(), func(s *access.Stock) bool { return s.Name == name }):
		return locales.T("explain.unshared", "Name", name)
	}
	return locales.T("explain.no_tool", "Tool", handle)
}
