// Package policy decides what happens to a call. It reads nothing but its facts.
package policy

import (
	"cmp"
	"slices"
	"strings"

	"errand/locales"
	"errand/models"
)

// Facts are all that a ruling depends on.
type Facts struct {
	Permissions models.Permissions
	// Tool is the source's name for the tool, and Handle is Errand's. Editors may use either.
	Tool, Handle string
	Action       bool
	// Drifted is set while the tool differs from what was accepted.
	Drifted bool
	// InDoubt is set if the same action may just have run.
	InDoubt bool
}

// Effect is what the gate does. The zero value refuses.
type Effect int

// The effects.
const (
	Refuse Effect = iota
	Ask
	Run
)

// Ruling is a decision with its explanation.
type Ruling struct {
	Effect     Effect
	Permission models.Permission
	// Caution is what the person should know before they confirm.
	Caution locales.Text
}

// Rule decides on a call.
func Rule(f Facts) Ruling {
	group := cmp.Or(f.Permissions.Reads, models.Allow)
	if f.Action {
		group = cmp.Or(f.Permissions.Actions, models.Confirm)
	}
	ruling := Ruling{Permission: f.permission(group)}
	switch ruling.Permission {
	case models.Allow:
		ruling.Effect = Run
	case models.Confirm, models.AlwaysConfirm:
		ruling.Effect = Ask
	default:
		return ruling
	}
	if f.Drifted {
		ruling.Caution = locales.T("policy.drifted")
	}
	if f.InDoubt {
		ruling.Caution = locales.Join(ruling.Caution, locales.T("policy.in_doubt"))
	}
	if !ruling.Caution.IsZero() && ruling.Effect == Run {
		ruling.Effect, ruling.Permission = Ask, models.Confirm
	}
	return ruling
}

var byStrictness = []models.Permission{models.Allow, models.Confirm, models.AlwaysConfirm, models.Deny}

func stricter(a, b models.Permission) models.Permission {
	if slices.Index(byStrictness, b) > slices.Index(byStrictness, a) {
		return b
	}
	return cmp.Or(a, b)
}

// permission lets a name in another letter case count only where it tightens,
// as it may be another tool's.
func (f Facts) permission(group models.Permission) models.Permission {
	if own := stricter(f.Permissions.Tools[f.Tool], f.Permissions.Tools[f.Handle]); own != "" {
		return own
	}
	for name, set := range f.Permissions.Tools {
		if strings.EqualFold(name, f.Tool) || strings.EqualFold(name, f.Handle) {
			group = stricter(group, set)
		}
	}
	return group
}

// Runs reports whether the call needs nobody's word.
func (r Ruling) Runs() bool { return r.Effect == Run }
