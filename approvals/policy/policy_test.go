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
		assert.Equal(t, policy.Ruling{Effect: c.effect, Permission: c.permission, Caution: c.caution}, got, name)
	}
}
