package catalog

import (
	"cmp"
	"slices"

	"errand/integrations/conditions"
	"errand/integrations/effects"
	"errand/locales"
	"errand/models"
)

const (
	mostConditions = 100
	mostQuorum     = 10
)

// Tightenings are the permissions that a condition can set.
var Tightenings = []models.Permission{models.Approve, models.Confirm, models.Deny}

func checkSafeguards(i *models.Integration) error {
	switch {
	case i.Approval.Quorum < 0 || i.Approval.Quorum > mostQuorum:
		return FieldError{"approvals", locales.E("safeguards.bad_quorum", "Most", mostQuorum)}
	case i.RateLimit < 0:
		return FieldError{"rate_limit", locales.E("safeguards.bad_number")}
	case len(i.Conditions) > mostConditions:
		return FieldError{"conditions", locales.E("conditions.too_many", "Most", mostConditions)}
	}
	for _, condition := range i.Conditions {
		if err := CheckCondition(condition); err != nil {
			return FieldError{"conditions", err}
		}
	}
	return Blame("effects", effects.CheckAll(i.Effects))
}

// CheckCondition says why a condition cannot be used.
func CheckCondition(c models.Condition) error {
	if !slices.Contains(Tightenings, c.Then) {
		return locales.E("manifest.not_a_choice", "Key", "then", "Value", c.Then, "Choices", "confirm, approve, deny")
	}
	return conditions.Check(c.When)
}

// needsAdmin reports whether a change is beyond a builder: their word makes no source trusted, and lifts no stop.
func needsAdmin(before, after *models.Integration) bool {
	before = cmp.Or(before, &models.Integration{})
	return after.Trusted && !before.Trusted || after.Stop != before.Stop
}

// Safeguard lets an editor change who approves, the conditions, the marks and the limits.
func Safeguard(tx *models.Tx, of *models.Integration, edit func(*models.Integration)) error {
	_, _, err := Put(tx, of.Name, nil, func(i *models.Integration) {
		edit(i)
		TidySafeguards(i)
	})
	return err
}

// TidySafeguards spells them as they are read back from the store.
func TidySafeguards(i *models.Integration) {
	if i.Approval.Quorum == 1 {
		i.Approval.Quorum = 0
	}
	i.Approval.Approvers = slices.Compact(slices.Sorted(slices.Values(i.Approval.Approvers)))
	if len(i.Conditions) == 0 {
		i.Conditions = nil
	}
	if len(i.ReachesOutsiders) == 0 {
		i.ReachesOutsiders = nil
	}
	i.Effects = effects.Tidy(i.Effects)
}
