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
	// Uncut lets a rule see what a handle has lost, or ends in before its suffix.
	Uncut  string
	Action bool
	// Preferred is what the caller has set for themselves.
	Preferred models.Permissions
	Rules     []models.ToolRule
	Locks     []string
	// Unvouched is as in an integration. It is empty unless the account is personal, and not its owner's.
	Unvouched []string
	// Borrowed is set if the account is a colleague's.
	Borrowed bool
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
	ruling := Ruling{Permission: models.Stricter(f.personal(), f.Floor())}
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

// Set returns what the editors have set. A name in another letter case counts
// only where it tightens, as it may be another tool's.
func (f Facts) Set() models.Permission {
	if single := f.single(f.Permissions); single != "" {
		return single
	}
	group := cmp.Or(f.Permissions.Reads, models.Allow)
	if f.Action {
		group = cmp.Or(f.Permissions.Actions, models.Confirm)
	}
	for name, set := range f.Permissions.Tools {
		if f.isCalled(name) {
			group = models.Stricter(group, set)
		}
	}
	return group
}

func (f Facts) single(p models.Permissions) models.Permission {
	return models.Stricter(p.Tools[f.Tool], p.Tools[f.Handle])
}

func (f Facts) isCalled(name string) bool {
	return strings.EqualFold(name, f.Tool) || strings.EqualFold(name, f.Handle)
}

// Wish returns what the caller has set for themselves, if anything.
func (f Facts) Wish() models.Permission { return f.Preferred.For(f.Tool, f.Handle, f.Action) }

// personal lets only its owner or an admin have an action run unasked on a personal account.
func (f Facts) personal() models.Permission {
	set, unvouched := f.Set(), slices.Contains(f.Unvouched, "")
	if f.single(f.Permissions) != "" {
		unvouched = slices.Contains(f.Unvouched, f.Tool) || f.Handle != "" && slices.Contains(f.Unvouched, f.Handle)
	}
	if set == models.Allow && f.Action && unvouched {
		set = models.Confirm
	}
	if set == models.Confirm && f.Wish() == models.Allow && (!f.Action || !f.Borrowed) {
		return models.Allow
	}
	return models.Stricter(set, f.Wish())
}

// Locked reports whether the tool is denied beyond anyone's change.
func (f Facts) Locked() bool { return slices.ContainsFunc(f.Locks, f.isCalled) }

// Floor returns the loosest permission that locks and the workspace's rules leave, or none.
func (f Facts) Floor() (floor models.Permission) {
	if f.Locked() {
		return models.Deny
	}
	for _, rule := range f.Rules {
		if rule.Fits(f.Handle, f.Uncut) {
			floor = models.Stricter(floor, rule.Permission)
		}
	}
	return floor
}

// Runs reports whether the call needs nobody's word.
func (r Ruling) Runs() bool { return r.Effect == Run }

// Wishing rules as if the caller had set one value for everything.
func (f Facts) Wishing(wish models.Permission) Ruling {
	f.Preferred = models.Permissions{Reads: wish, Actions: wish}
	return Rule(f)
}

// Withheld reports whether somebody other than the caller has denied the tool.
func (f Facts) Withheld() bool { return f.Wishing("").Effect == Refuse }
