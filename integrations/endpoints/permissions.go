package endpoints

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/rest"
	"errand/locales"
	"errand/models"
)

// carryPermissions has what was set for a tool follow a new name, and keeps a change from loosening any of it.
func (s *Set) carryPermissions(tx *models.Tx, written []string) (effects []locales.Text, err error) {
	for to, from := range s.renamed {
		lost, err := access.RenameTool(tx, s.of, from, to)
		if err != nil {
			return nil, catalog.Blame("name", err)
		}
		effects = append(effects, lost...)
	}
	preferences, err := models.List[models.Preference](tx.Where("integration_id = ?", s.of.ID))
	if err != nil {
		return nil, err
	}
	// Leave to run unasked was for what the endpoint did then.
	other := slices.DeleteFunc(slices.Concat(written, s.Changes().Removed), func(name string) bool {
		was, now := s.before[cmp.Or(s.renamed[name], name)], s.now[name]
		return was.Name == "" || was.Method == now.Method && was.IsAction() == now.IsAction()
	})
	for _, preference := range preferences {
		if s.askAgain(&preference.Permissions, other) {
			err = errors.Join(err, models.Save(tx, preference, "permissions"))
		}
	}
	after, _, failure := catalog.Put(tx, s.of.Name, nil, func(i *models.Integration) {
		s.askAgain(&i.Permissions, other)
		if i.TreatAs = maps.Clone(i.TreatAs); i.TreatAs != nil {
			maps.DeleteFunc(i.TreatAs, func(name string, _ models.ToolClass) bool { return slices.Contains(other, name) })
		}
		if len(i.TreatAs) == 0 {
			i.TreatAs = nil
		}
		if !tx.Actor.IsAdmin() {
			i.OwnersReads = sortedOnce(slices.Concat(i.OwnersReads, slices.DeleteFunc(slices.Clone(written), func(name string) bool { return !readByDecree(s.now[name]) })))
		}
		// A description reaches the model as notes do, and a path decides what people's accounts are used for.
		if written != nil && catalog.Unvets(tx.Actor, i) {
			i.Unvetted, i.UnvettedAt = true, tx.Now
			effects = append(effects, locales.T("catalog.unvets", "Title", i.Title))
		}
	})
	if s.of = after; failure != nil {
		return nil, failure
	}
	return effects, err
}

func readByDecree(e rest.Endpoint) bool {
	byMethod := rest.Endpoint{Method: e.Method}
	return !e.IsAction() && byMethod.IsAction()
}

func (s *Set) askAgain(p *models.Permissions, names []string) (changed bool) {
	kept := maps.Clone(p.Tools)
	maps.DeleteFunc(kept, func(set string, value models.Permission) bool {
		return value == models.Allow && slices.ContainsFunc(names, func(name string) bool { return set == name || set == access.Handle(s.of.Name, name) })
	})
	if changed = len(kept) != len(p.Tools); changed && len(kept) == 0 {
		p.Tools = nil
	} else if changed {
		p.Tools = kept
	}
	return changed
}
