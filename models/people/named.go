package people

import (
	"errors"

	"errand/locales"
	"errand/models"
)

// Named returns the person with an id or an email, or models.ErrNotFound.
func Named(scope models.Scope, key string) (*models.Person, error) {
	return models.One[models.Person](scope.Where("id = ? OR email = ?", key, Email(key)))
}

// NamedGroup returns the group with an id or else a name, or models.ErrNotFound.
func NamedGroup(scope models.Scope, key string) (*models.Group, error) {
	group, err := models.Get[models.Group](scope, models.ID(key))
	if errors.Is(err, models.ErrNotFound) {
		return models.One[models.Group](scope.Where("name = ?", groupName(key)))
	}
	return group, err
}

// IDsOf is Named for several people. It refuses the first whom nobody knows.
func IDsOf(scope models.Scope, keys []string) (ids []models.ID, err error) {
	for _, key := range keys {
		person, err := Named(scope, key)
		if errors.Is(err, models.ErrNotFound) {
			return nil, locales.E("people.unknown", "Email", key)
		} else if err != nil {
			return nil, err
		}
		ids = append(ids, person.ID)
	}
	return ids, nil
}

// GroupsByName is GroupByName for several groups.
func GroupsByName(scope models.Scope, names []string) (groups []*models.Group, err error) {
	for _, name := range names {
		group, err := GroupByName(scope, name)
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, nil
}
