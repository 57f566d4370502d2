package policy_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/approvals/policy"
	"errand/locales"
	"errand/models"
)

func TestRule(t *testing.T) {
	const allow, confirm, always, deny = models.Allow, models.Confirm, models.AlwaysConfirm, models.Deny
	type tools = map[string]models.Permission
	drifted, inDoubt := locales.T("policy.drifted"), locales.T("policy.in_doubt")
	for name, c := range map[string]struct {
		set                    models.Permissions
		read, drifted, inDoubt bool
		effect                 policy.Effect
		permission             models.Permission
		caution                locales.Text
	}{
		"a read runs by default":           {read: true, effect: policy.Run, permission: allow},
		"an action asks by default":        {effect: policy.Ask, permission: confirm},
		"reads can need a card":            {set: models.Permissions{Reads: always}, read: true, effect: policy.Ask, permission: always},
		"reads say nothing of actions":     {set: models.Permissions{Reads: allow}, effect: policy.Ask, permission: confirm},
		"actions say nothing of reads":     {set: models.Permissions{Actions: deny}, read: true, effect: policy.Run, permission: allow},
		"a tool wins over its group":       {set: models.Permissions{Actions: deny, Tools: tools{"close": allow}}, effect: policy.Run, permission: allow},
		"the handle names a tool too":      {set: models.Permissions{Tools: tools{"desk_close": deny}}, permission: deny},
		"of two names the stricter wins":   {set: models.Permissions{Tools: tools{"close": allow, "desk_close": deny}}, permission: deny},
		"another tool's value is not used": {set: models.Permissions{Tools: tools{"close_all": allow}}, effect: policy.Ask, permission: confirm},
		"another case may tighten":         {set: models.Permissions{Tools: tools{"Close": deny, "CLOSE": always}}, permission: deny},
		"another case cannot loosen":       {set: models.Permissions{Tools: tools{"Close": allow}}, effect: policy.Ask, permission: confirm},
		"an unknown value refuses":         {set: models.Permissions{Actions: "maybe"}, permission: "maybe"},
		"a changed read asks":              {read: true, drifted: true, effect: policy.Ask, permission: confirm, caution: drifted},
		"an action in doubt asks":          {set: models.Permissions{Actions: allow}, inDoubt: true, effect: policy.Ask, permission: confirm, caution: inDoubt},
		"both cautions are given":          {set: models.Permissions{Actions: always}, drifted: true, inDoubt: true, effect: policy.Ask, permission: always, caution: locales.Join(drifted, inDoubt)},
		"no caution lifts a denial":        {set: models.Permissions{Actions: deny}, drifted: true, inDoubt: true, permission: deny},
	} {
		got := policy.Rule(policy.Facts{Permissions: c.set, Tool: "close", Handle: "desk_close", Action: !c.read, Drifted: c.drifted, InDoubt: c.inDoubt})
		assert.Equal(t, policy.Ruling{Effect: c.effect, Permission: c.permission, Basis: got.Basis, Caution: c.caution}, got, name)
	}
}

func TestWhoMayLoosenAndTighten(t *testing.T) {
	const allow, confirm, always, deny = models.Allow, models.Confirm, models.AlwaysConfirm, models.Deny
	type facts = policy.Facts
	actions := func(p models.Permission) models.Permissions { return models.Permissions{Actions: p} }
	single := func(p models.Permission) models.Permissions {
		return models.Permissions{Tools: map[string]models.Permission{"close": p}}
	}
	rule := func(pattern string, p models.Permission) []models.ToolRule {
		return []models.ToolRule{{Pattern: pattern, Permission: p}}
	}
	for name, c := range map[string]struct {
		facts
		want models.Permission
	}{
		"a person relaxes confirm":              {facts{Preferred: actions(allow)}, allow},
		"but not always-confirm":                {facts{Permissions: actions(always), Preferred: single(allow)}, always},
		"nor a denial":                          {facts{Permissions: single(deny), Preferred: single(allow)}, deny},
		"nor on a colleague's account":          {facts{Preferred: actions(allow), Borrowed: true}, confirm},
		"nor a tool that has changed":           {facts{Preferred: actions(allow), Drifted: true}, confirm},
		"a person may be stricter":              {facts{Permissions: single(allow), Preferred: actions(deny)}, deny},
		"their tool wins over their group":      {facts{Preferred: models.Permissions{Actions: deny, Tools: single(allow).Tools}}, allow},
		"their reads say nothing of actions":    {facts{Preferred: models.Permissions{Reads: allow}}, confirm},
		"a rule tightens":                       {facts{Permissions: actions(allow), Rules: rule("*_CLOSE", always)}, always},
		"nobody relaxes a rule's confirm":       {facts{Preferred: actions(allow), Rules: rule("desk_*", confirm)}, confirm},
		"a rule never loosens":                  {facts{Permissions: actions(deny), Rules: rule("*", confirm)}, deny},
		"the strictest rule wins":               {facts{Rules: append(rule("*close*", deny), rule("*", always)...)}, deny},
		"a pattern fits the whole name":         {facts{Rules: append(rule("close", deny), rule("*_close_*", deny)...)}, confirm},
		"a rule sees what the handle lost":      {facts{Uncut: "desk_close_and_delete", Rules: rule("*_delete", deny)}, deny},
		"a lock beats everyone":                 {facts{Permissions: single(allow), Preferred: single(allow), Locks: []string{"Close"}}, deny},
		"a lock takes the handle":               {facts{Locks: []string{"desk_close"}}, deny},
		"a lock is no pattern":                  {facts{Locks: []string{"close_all", "*"}}, confirm},
		"a builder's allowed group asks":        {facts{Permissions: actions(allow), Unvouched: []string{""}}, confirm},
		"a builder's allowed tool asks":         {facts{Permissions: single(allow), Unvouched: []string{"close"}}, confirm},
		"an admin's tool in that group runs":    {facts{Permissions: single(allow), Unvouched: []string{"", "open"}}, allow},
		"the account's owner may agree with it": {facts{Permissions: single(allow), Unvouched: []string{"close"}, Preferred: single(allow)}, allow},
		"its borrower may not":                  {facts{Permissions: single(allow), Unvouched: []string{"close"}, Preferred: single(allow), Borrowed: true}, confirm},
	} {
		c.Tool, c.Handle, c.Action = "close", "desk_close", true
		ruling := policy.Rule(c.facts)
		assert.Equal(t, c.want, ruling.Permission, name)
		assert.Equal(t, c.want == allow, ruling.Runs(), name)
	}
	read := facts{Tool: "find", Permissions: models.Permissions{Reads: confirm}, Preferred: models.Permissions{Reads: allow}, Borrowed: true}
	assert.True(t, policy.Rule(read).Runs(), "a read can be relaxed on any account")
}

func TestWhichRuleDecides(t *testing.T) {
	type facts = policy.Facts
	allowed, mail := models.Permissions{Actions: models.Allow}, []locales.Text{{Literal: "Mail"}}
	large := []models.Condition{{When: "large", Then: models.Confirm}}
	for want, all := range map[string][]facts{
		"ask default":                {{}, {Agreed: true}},
		"run editors":                {{Permissions: allowed}, {Permissions: allowed, Untrusted: mail, Pinned: true}, {Permissions: allowed, Untrusted: mail, OnlyOwn: true, Inward: true}},
		"run own":                    {{Preferred: allowed}},
		"ask personal_account":       {{Permissions: allowed, Unvouched: []string{""}}},
		"run standing":               {{Pinned: true, Untrusted: mail}, {Agreed: true, Inward: true}, {Pinned: true, Preferred: models.Permissions{Actions: models.Confirm}}},
		"ask condition: large":       {{Permissions: allowed, Met: large, Pinned: true}, {Preferred: allowed, Met: large}},
		"ask editors":                {{Permissions: models.Permissions{Actions: models.AlwaysConfirm}, Pinned: true}, {Permissions: models.Permissions{Actions: models.Approve}, Preferred: allowed, Met: large}},
		"ask workspace_rule: *":      {{Permissions: allowed, Rules: []models.ToolRule{{Pattern: "*", Permission: models.Confirm}}, Pinned: true}},
		"ask in_doubt":               {{Pinned: true, InDoubt: true}},
		"ask untrusted":              {{Permissions: allowed, Untrusted: mail, OnlyOwn: true}, {Preferred: allowed, Untrusted: mail, Inward: true}, {Agreed: true, Inward: true, Untrusted: mail}},
		"refuse person_stopped":      {{Permissions: allowed, Stops: policy.Stops{Person: models.StopActions}}},
		"refuse integration_stopped": {{Pinned: true, Stops: policy.Stops{Integration: models.StopAll}}},
	} {
		for at, f := range all {
			f.Tool, f.Handle, f.Action = "close", "desk_close", true
			ruling := policy.Rule(f)
			assert.Equal(t, want, []string{"refuse", "ask", "run"}[ruling.Effect]+" "+ruling.Basis.String(), at)
		}
	}
	assert.True(t, policy.Rule(facts{Untrusted: mail, Stops: policy.Stops{Workspace: models.StopActions}}).Runs(), "a plain read never asks")
	assert.Equal(t, policy.Ask, policy.Rule(facts{Untrusted: mail, Fetches: true}).Effect)
}
