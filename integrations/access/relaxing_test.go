package access

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/kind"
	"errand/models"
)

func TestWhatCountsAsRelaxing(t *testing.T) {
	type set = models.Permissions
	one := func(tool string, value models.Permission) map[string]models.Permission {
		return map[string]models.Permission{tool: value}
	}
	tools := []*Tool{{Tool: kind.Tool{Name: "find", ReadOnly: true}, Handle: "desk_find"}, {Tool: kind.Tool{Name: "close"}, Handle: "desk_close"}}
	for name, c := range map[string]struct {
		before, after set
		relaxes       bool
	}{
		"allowing a tool":                  {set{}, set{Tools: one("close", models.Allow)}, true},
		"allowing what runs anyway":        {set{}, set{Reads: models.Allow}, true},
		"resetting a stricter value":       {set{Tools: one("desk_find", models.Confirm)}, set{}, true},
		"falling back to an allowed group": {set{Actions: models.Allow, Tools: one("close", models.Confirm)}, set{Actions: models.Allow}, true},
		"a group that clears a denial":     {set{Tools: one("close", models.Deny)}, set{Actions: models.Confirm}, true},
		"resetting a withdrawn tool":       {set{Tools: one("gone", models.Deny)}, set{}, true},
		"tools that are yet to come":       {set{Reads: models.Deny}, set{Tools: one("find", models.Deny)}, true},
		"denying":                          {set{}, set{Reads: models.Deny}, false},
		"resetting an allowance":           {set{Actions: models.Allow}, set{}, false},
		"a group as strict as its tool":    {set{Tools: one("close", models.Confirm)}, set{Actions: models.Confirm}, false},
		"keeping an allowance":             {set{Actions: models.Allow}, set{Actions: models.Allow, Reads: models.Confirm}, false},
	} {
		assert.Equal(t, c.relaxes, relaxes(c.before, c.after, tools), name)
	}
}
