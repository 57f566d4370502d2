package manifest

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/yamlfile"
)

// Each operation checks its own rule. The checks here come before anything is looked up, so
// that a refusal tells a person nothing, or are about what only a file can set.

var (
	errAdminsOnly   = locales.E("rule.admins_only")
	errOperatorOnly = locales.E("rule.operator_only")
)

func (a *application) mayApply(file *File) error {
	switch {
	case a.Actor.IsAdmin():
	case file.Workspace != nil:
		return file.top.Key("workspace").Blame(errAdminsOnly)
	case len(file.Groups) > 0:
		return file.top.Key("groups").Blame(errAdminsOnly)
	case len(file.People) > 0:
		return file.top.Key("people").Blame(errAdminsOnly)
	case len(file.Connectors) > 0:
		return file.top.Key("connectors").Blame(errAdminsOnly)
	case len(file.Services) > 0:
		return file.top.Key("services").Blame(errAdminsOnly)
	}
	return nil
}

func (a *application) builds() bool {
	return a.Actor.IsAdmin() || a.Actor.Person.Role == models.Builder
}

func (a *application) mayDefine(existing *models.Integration) bool {
	if existing == nil {
		return a.builds()
	}
	return existing.EditableBy(a.Actor)
}

// mayGive checks the keys that are not an editor's. An export's values pass, as they change nothing.
func (a *application) mayGive(spec Integration, existing *models.Integration, template *templates.Template, at yamlfile.Spot) error {
	stored := cmp.Or(existing, &models.Integration{})
	locks := func(names []string) []string { return slices.Sorted(slices.Values(withLocksOf(template, names))) }
	switch {
	case a.Actor.Operator:
	case spec.Locks != nil && !slices.Equal(locks(*spec.Locks), locks(stored.Locks)):
		return at.Key("locks").Blame(errOperatorOnly)
	case !among(a.stored[spec.Name].Personal, spec.Personal...):
		return at.Key("personal").Blame(errOperatorOnly)
	case a.Actor.IsAdmin():
	case spec.Limits != nil:
		return at.Key("builder_limits").Blame(errAdminsOnly)
	case spec.AssignNote != nil && *spec.AssignNote != stored.AssignNote:
		return at.Key("assign_note").Blame(errAdminsOnly)
	}
	return nil
}

func (a *application) actsFor(email string) bool {
	return a.Actor.Operator || people.Email(email) == a.Actor.Person.Email
}

func (a *application) mayKeep(of *models.Integration, spec Account) bool {
	if strings.EqualFold(spec.Owner, company) {
		return of.EditableBy(a.Actor)
	}
	return a.actsFor(spec.Owner) || spec.Remove && a.Actor.IsAdmin()
}

// applyOwnAccounts is all that somebody who is no editor can do. An integration that
// they cannot see is to them like one that is not there.
func (a *application) applyOwnAccounts(of *models.Integration, spec Integration, at yamlfile.Spot) error {
	if !reflect.DeepEqual(spec, Integration{Name: spec.Name, Accounts: spec.Accounts}) {
		if a.builds() {
			return at.Blame(locales.E("manifest.not_yours", "Name", spec.Name))
		}
		return at.Blame(locales.E("rule.editors_only"))
	}
	if known, err := a.knows(of); err != nil || !known {
		return cmp.Or(err, at.Blame(locales.E("cli.unknown_integration", "Name", spec.Name)))
	}
	if err := a.applyAccounts(of, spec, at.Key("accounts")); err != nil || of.ToolsRevision > 0 {
		return err
	}
	return catalog.Postpone(a.tx, of.ID) // its tools have waited for an account
}

// knows also holds for somebody whose account has outlived the sharing.
func (a *application) knows(of *models.Integration) (bool, error) {
	if of == nil {
		return false, nil
	}
	own, err := models.Optional[models.Account](a.tx.Where("integration_id = ? AND owner_id = ?", of.ID, a.Actor.Person.ID))
	if err != nil || own != nil {
		return own != nil, err
	}
	reach, err := access.ReachOf(a.tx.Scope, of, a.Actor.Person.ID)
	return of.Enabled && reach.Sees(), err
}
