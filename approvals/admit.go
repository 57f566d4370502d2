package approvals

import (
	"encoding/json"
	"fmt"
	"strings"

	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
)

// attempt is a call with what it would run on.
type attempt struct {
	call         *models.Call
	person       *models.Person
	source       *access.Source
	tool         *access.Tool
	needsAccount bool
}

func facts(source *access.Source, tool *access.Tool) policy.Facts {
	return policy.Facts{Permissions: source.Permissions, Tool: tool.Name, Handle: tool.Handle, Action: !tool.ReadOnly, Drifted: tool.Drifted}
}

// Rule says what happens when a tool is called.
func Rule(source *access.Source, tool *access.Tool) policy.Ruling {
	return policy.Rule(facts(source, tool))
}

// admit checks all that does not depend on other calls.
func (g *Gate) admit(view *access.View, request Request) (a attempt, refusal locales.Text) {
	const longestName = 100
	name := strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.*s", longestName, request.Tool), "\x00", ""), "")
	a = attempt{person: view.Person, call: &models.Call{
		Row: models.Row{ID: request.ID}, PersonID: view.Person.ID, Tool: name, Shown: models.Shown{Tool: name},
		Surface: request.Surface, ThreadID: request.Thread, Direct: request.Direct,
	}}
	if !view.Person.Active {
		return a, locales.T("people.deactivated")
	}
	if !g.limiter.Allow(string(view.Person.ID)) {
		return a, g.limiter.Refusal()
	}
	if a.source, a.tool = view.Tool(request.Tool); a.tool == nil {
		return a, locales.T("gate.unknown_tool", "Tool", name)
	}
	a.call.IntegrationID, a.call.Action, a.call.Shown = a.source.ID, !a.tool.ReadOnly, shown(view.Person, a.source, a.tool)
	if Rule(a.source, a.tool).Effect == policy.Refuse {
		return a, locales.T("gate.denied", "Tool", name)
	}
	checked, err := a.tool.Input.Check(request.Arguments)
	if err != nil {
		return a, locales.T("gate.bad_arguments", "Tool", name, "Cause", err)
	}
	a.call.Arguments, a.needsAccount = string(checked), !a.source.Obstacle.IsZero()
	return a, a.source.Obstacle
}

func shown(person *models.Person, source *access.Source, tool *access.Tool) models.Shown {
	s := models.Shown{Tool: tool.Called(), Integration: source.Title, AuditIntegration: source.Name}
	switch account := source.Account; {
	case account.Account == nil:
		s.Account = locales.T("account.none")
		return s
	case account.Owner == nil:
		s.Account = locales.T("account.company")
	case account.OwnerID == person.ID:
		s.Account = locales.T("account.own", "Email", person.Email)
	default:
		s.Account = locales.T("account.colleague", "Email", account.Owner.Email)
	}
	if source.Account.Name != "" {
		s.Account = locales.T("account.named", "Account", s.Account, "Name", source.Account.Name)
	}
	s.AuditAccount = source.Account.Label().String()
	return s
}

// binding changes with anything that would make a card mean something else.
func binding(source *access.Source, tool *access.Tool) models.ID {
	connection, _ := json.Marshal(source.Connection) // plain data always encodes
	parts := []string{string(source.ID), string(connection), source.Sealed, string(tool.Digest)}
	if account := source.Account.Account; account != nil {
		parts = append(parts, string(account.ID), string(account.OwnerID), account.Sealed)
	}
	return models.DeriveID(parts...)
}
