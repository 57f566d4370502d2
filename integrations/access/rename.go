package access

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"errand/integrations/catalog"
	cardeffects "errand/integrations/effects"
	"errand/locales"
	"errand/models"
)

// Rename lets an editor change the name that an integration's tools start with.
// What was set under a tool's old handle stays with the tool. It returns the rules that
// lose tools by it, which only an admin may bring about.
func Rename(tx *models.Tx, of *models.Integration, name string) (effects []locales.Text, err error) {
	tools, err := ToolsOf(tx.Scope, of)
	if err != nil {
		return nil, err
	}
	own := func(set string) string {
		if at := slices.IndexFunc(tools, func(t *Tool) bool { return strings.EqualFold(t.Handle, set) }); at >= 0 {
			return tools[at].Name
		}
		return set
	}
	owns := func(names []string) (renamed []string) {
		for _, set := range names {
			renamed = append(renamed, own(set))
		}
		return renamed
	}
	loans, err := models.List[models.Share](tx.Where("integration_id = ? AND account_id <> ''", of.ID))
	for _, loan := range loans {
		if loan.Terms.Tools = owns(loan.Terms.Tools); loan.Terms.Tools != nil {
			err = errors.Join(err, models.Save(tx, loan, "terms"))
		}
	}
	if err != nil {
		return nil, err
	}
	_, _, err = catalog.Put(tx, of.Name, nil, func(i *models.Integration) {
		i.Name, i.Locks, i.Permissions.Tools = name, owns(of.Locks), maps.Clone(of.Permissions.Tools)
		i.Unvouched = owns(of.Unvouched)
		clear(i.Permissions.Tools)
		for set, value := range of.Permissions.Tools {
			i.Permissions.Tools[own(set)] = models.Stricter(i.Permissions.Tools[own(set)], value)
		}
	})
	if err != nil {
		return nil, err
	}
	return escapes(tx, of, name)
}

// escapes also counts tools that are pending or withdrawn, as an owner can bring those back.
func escapes(tx *models.Tx, of *models.Integration, name string) (effects []locales.Text, err error) {
	var tools []string
	workspace, err := models.Get[models.Workspace](tx.Scope, tx.Workspace)
	if err = errors.Join(err, tx.Where("integration_id = ?", of.ID).Model(&models.Tool{}).Pluck("name", &tools).Error); err != nil {
		return nil, err
	}
	for _, rule := range workspace.ToolRules {
		fits := func(integration, tool string) bool {
			return rule.Fits(Handle(integration, tool), uncut(integration, tool))
		}
		lost := slices.DeleteFunc(slices.Clone(tools), func(tool string) bool { return !fits(of.Name, tool) || fits(name, tool) })
		if len(lost) > 0 && !tx.Actor.IsAdmin() {
			return nil, locales.E("access.rename_escapes", "Pattern", rule.Pattern)
		} else if len(lost) > 0 {
			effects = append(effects, locales.T("access.rule_lost", "Pattern", rule.Pattern, "Count", len(lost)))
		}
	}
	return effects, nil
}

// RenameTool has all that was set for a tool hold under its new name. It returns the rules
// that lose it, which only an admin may bring about.
func RenameTool(tx *models.Tx, of *models.Integration, from, to string) (effects []locales.Text, err error) {
	names := func(set string) bool { return set == from || strings.EqualFold(set, Handle(of.Name, from)) }
	if slices.ContainsFunc(of.Locks, names) {
		return nil, locales.E("access.rename_locked", "Tool", from)
	}
	inList := func(list []string) []string {
		list = slices.Clone(list)
		for at, set := range list {
			if names(set) {
				list[at] = to
			}
		}
		return list
	}
	inPermissions := func(p *models.Permissions) {
		value := models.Stricter(p.Tools[from], p.Tools[Handle(of.Name, from)])
		p.Tools = put(put(put(p.Tools, from, ""), Handle(of.Name, from), ""), to, value)
	}
	loans, err1 := models.List[models.Share](tx.Where("integration_id = ? AND account_id <> ''", of.ID))
	preferences, err2 := models.List[models.Preference](tx.Where("integration_id = ?", of.ID))
	workspace, err3 := models.Get[models.Workspace](tx.Scope, tx.Workspace)
	if err = errors.Join(err1, err2, err3); err != nil {
		return nil, err
	}
	for _, rule := range workspace.ToolRules {
		if !rule.Fits(Handle(of.Name, from), uncut(of.Name, from)) || rule.Fits(Handle(of.Name, to), uncut(of.Name, to)) {
			continue
		}
		if effects = append(effects, locales.T("access.rule_lost", "Pattern", rule.Pattern, "Count", 1)); !tx.Actor.IsAdmin() {
			return nil, locales.E("access.rename_escapes", "Pattern", rule.Pattern)
		}
	}
	for _, loan := range loans {
		loan.Terms.Tools = inList(loan.Terms.Tools)
		err = errors.Join(err, models.Save(tx, loan, "terms"))
	}
	for _, preference := range preferences {
		inPermissions(&preference.Permissions)
		err = errors.Join(err, models.Save(tx, preference, "permissions"))
	}
	_, _, failure := catalog.Put(tx, of.Name, nil, func(i *models.Integration) {
		inPermissions(&i.Permissions)
		i.Effects = cardeffects.Renamed(i.Effects, from, to)
		i.Unvouched, i.OwnersReads, i.TreatAs = inList(i.Unvouched), inList(i.OwnersReads), put(put(i.TreatAs, to, i.TreatAs[from]), from, "")
	})
	return effects, errors.Join(err, failure)
}
