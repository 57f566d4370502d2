package manifest

import (
	"maps"
	"reflect"
	"slices"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/yamlfile"
)

// allActions is the group's name among an integration's Unvouched.
const allActions = ""

func (a *application) permit(i *models.Integration, spec *catalog.Permissions) {
	switch given := orZero(spec).Stored(); {
	case spec == nil || reflect.DeepEqual(given, i.Permissions):
	case a.Actor.IsAdmin():
		i.Permissions, i.Unvouched = given, nil
	default:
		i.Permissions, i.Unvouched = given, unvouched(i, given)
	}
}

func (a *application) classify(i *models.Integration, spec *map[string]models.ToolClass) {
	switch {
	case spec == nil || maps.Equal(*spec, i.TreatAs):
	case a.Actor.IsAdmin():
		i.TreatAs, i.OwnersReads = *spec, nil
	default:
		i.TreatAs, i.OwnersReads = *spec, ownersReads(i, *spec)
	}
}

// ownersReads returns the tools that are reads on a builder's word alone. Dropping an "action" may make one, too.
func ownersReads(before *models.Integration, given map[string]models.ToolClass) (names []string) {
	for _, name := range distinct(slices.Concat(before.OwnersReads, slices.Sorted(maps.Keys(before.TreatAs)), slices.Sorted(maps.Keys(given)))) {
		was, is := before.TreatAs[name], given[name]
		if is != models.AsAction && (slices.Contains(before.OwnersReads, name) || was != is && was != models.AsRead) {
			names = append(names, name)
		}
	}
	return names
}

// unvouched returns what is allowed on a builder's word alone once they have given these permissions.
func unvouched(before *models.Integration, given models.Permissions) (names []string) {
	vouched := func(name string, was models.Permission) bool {
		return was == models.Allow && !slices.Contains(before.Unvouched, name)
	}
	// Dropping a stricter entry lets its tool pass for the word of whoever allowed the rest.
	dropped := false
	for name, was := range before.Permissions.Tools {
		dropped = dropped || given.Tools[name] == "" && was != models.Allow
	}
	if given.Actions == models.Allow && (dropped || !vouched(allActions, before.Permissions.Actions)) {
		names = append(names, allActions)
	}
	for _, name := range slices.Sorted(maps.Keys(given.Tools)) {
		if given.Tools[name] == models.Allow && !vouched(name, before.Permissions.Tools[name]) {
			names = append(names, name)
		}
	}
	return names
}

// limitsOf returns nil if there are none.
func limitsOf(i *models.Integration) *Limits {
	if !i.AwaitsVetting() {
		return nil
	}
	return Limits{i.Unvetted, i.Connection.PublicOnly, i.HealthPublic, slices.Contains(i.Unvouched, allActions), i.Unvouched, i.OwnersReads}.tidied()
}

func (l Limits) tidied() *Limits {
	l.OwnersReads = nilIfEmpty(l.OwnersReads)
	l.ToolsAsk = nilIfEmpty(slices.DeleteFunc(slices.Clone(l.ToolsAsk), func(name string) bool { return name == allActions }))
	return &l
}

// applyLimits is a change of its own, as the one that enters an address lifts a limit.
func (a *application) applyLimits(of *models.Integration, spec *Limits) (changed bool, err error) {
	if spec == nil || reflect.DeepEqual(*spec.tidied(), orZero(limitsOf(of))) {
		return false, nil
	}
	after, _, err := catalog.Put(a.tx, of.Name, nil, func(i *models.Integration) {
		i.Unvetted, i.Connection.PublicOnly, i.HealthPublic, i.Unvouched = spec.Unaccepted, spec.PublicOnly, spec.HealthPublicOnly, spec.tidied().ToolsAsk
		i.OwnersReads = spec.tidied().OwnersReads
		if spec.ActionsAsk {
			i.Unvouched = slices.Insert(i.Unvouched, 0, allActions)
		}
	})
	set(of, after)
	return true, err
}

func (a *application) applyPersonal(of *models.Integration, specs []Personal, list yamlfile.Spot) (changed bool, err error) {
	named := map[models.ID]bool{}
	for index, spec := range specs {
		person, err := people.ByEmail(a.tx.Scope, spec.Email)
		if spec.Email == "" {
			err = locales.E("manifest.missing", "Key", "email")
		} else if err == nil && named[person.ID] {
			err = locales.E("manifest.twice", "Name", person.Email)
		}
		if err != nil {
			return false, list.Item(index).Blame(err)
		}
		named[person.ID] = true
		differed, err := access.RestorePreference(a.tx, of, person, spec.Permissions.Stored(), spec.Accepted)
		if changed = changed || differed; err != nil {
			return false, list.Item(index).Blame(err)
		}
	}
	return changed, nil
}
