package people

import (
	"strings"

	"errand/locales"
	"errand/models"
)

func groupName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

func findGroup(scope models.Scope, name string) (*models.Group, error) {
	return models.Optional[models.Group](scope.Where("name = ?", groupName(name)))
}

// GroupByName returns a group, or an error that says how to make it.
func GroupByName(scope models.Scope, name string) (*models.Group, error) {
	group, err := findGroup(scope, name)
	if err == nil && group == nil {
		return nil, locales.E("people.unknown_group", "Name", name)
	}
	return group, err
}

// EnsureGroup lets an admin make a group, unless it is there.
func EnsureGroup(tx *models.Tx, name string) (*models.Group, models.Change, error) {
	name = groupName(name)
	if err := mayName(tx.Actor, name); err != nil {
		return nil, models.Change{}, err
	}
	group, err := findGroup(tx.Scope, name)
	if err != nil || group != nil {
		return group, models.Change{}, err
	}
	group = &models.Group{Name: name}
	change, err := models.Put(tx, "group", models.AuditEvent{Subject: name}, nil, group)
	return group, change, err
}

// AddGroup lets an admin make a group that is not there yet.
func AddGroup(tx *models.Tx, name string) (*models.Group, error) {
	group, change, err := EnsureGroup(tx, name)
	if err == nil && !change.Created {
		return nil, locales.E("people.group_exists", "Name", group.Name)
	}
	return group, err
}

func mayName(actor models.Actor, group string) error {
	const longest = 200
	switch {
	case !actor.IsAdmin():
		return locales.E("rule.admins_only")
	case group == "" || group == string(models.Everyone) || len(group) > longest:
		return locales.E("people.bad_group", "Name", group)
	}
	return nil
}

// SetGroups lets an admin say which groups a person is in, besides those that their sign-in claims.
func SetGroups(tx *models.Tx, person *models.Person, groups []*models.Group) (changed bool, err error) {
	if !tx.Actor.IsAdmin() {
		return false, locales.E("rule.admins_only")
	}
	have, err := models.List[models.Membership](tx.Where("person_id = ? AND NOT claimed", person.ID))
	if err != nil {
		return false, err
	}
	var want []models.ID
	var names []string
	for _, group := range groups {
		want, names = append(want, group.ID), append(names, group.Name)
	}
	if err := tx.Where("person_id = ? AND claimed AND group_id IN ?", person.ID, want).Delete(&models.Membership{}).Error; err != nil {
		return false, err
	}
	changed, err = models.Reconcile(tx, have, func(m *models.Membership) models.ID { return m.GroupID }, want,
		func(group models.ID) *models.Membership {
			return &models.Membership{PersonID: person.ID, GroupID: group}
		})
	if err != nil || !changed {
		return false, err
	}
	return true, tx.Reconfigured(models.AuditEvent{Event: "person.grouped", Subject: person.Email, Detail: strings.Join(names, ", ")})
}

// Audiences returns every audience that a person belongs to.
func Audiences(scope models.Scope, person *models.Person) ([]models.ID, error) {
	audiences, err := AudiencesOf(scope, []*models.Person{person})
	return audiences[person.ID], err
}
