package access

import (
	"cmp"
	"slices"
	"strings"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// Named finds an account as people name it: INTEGRATION for their own or only one,
// or INTEGRATION/X with its code, its label, its owner's email or "company".
// Admins can name anyone's by email.
func Named(scope models.Scope, actor models.Actor, typed string) (accounts.Held, error) {
	name, which, _ := strings.Cut(strings.ToLower(typed), "/")
	unknown := locales.E("access.unknown_account", "Name", typed)
	of, err := catalog.Find(scope, name)
	if of == nil {
		return accounts.Held{}, cmp.Or(err, unknown)
	}
	reach, err := ReachOf(scope, of, actor.Person.ID)
	if err != nil {
		return accounts.Held{}, err
	}
	holding, err := HoldingIn(scope, actor, of, reach)
	all := holding.Held
	if email, _, _ := strings.Cut(which, "/"); err == nil && actor.IsAdmin() && strings.Contains(email, "@") {
		all, err = ownedBy(scope, of, email)
	}
	found := slices.DeleteFunc(slices.Clone(all), func(h accounts.Held) bool { return !answersTo(h, which, actor.Person.ID) })
	if which == "" && len(found) == 0 {
		found = all
	}
	if err != nil || len(found) == 0 {
		return accounts.Held{}, cmp.Or(err, unknown)
	}
	if len(found) > 1 {
		var choices locales.Text
		for _, h := range found {
			choices = locales.Join(choices, locales.T("access.one_account", "Handle", h.Handle(), "Account", h.For(actor.Person.ID)))
		}
		return accounts.Held{}, locales.E("access.which_account", "Choices", choices)
	}
	return found[0], nil
}

func answersTo(h accounts.Held, which string, reader models.ID) bool {
	if which == "" {
		return h.OwnerID == reader
	}
	names := []string{h.Name, h.Label().String(), accounts.Name{Owner: h.Owner}.String(), strings.TrimPrefix(h.Handle(), h.Of.Name+"/")}
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, which) })
}

func ownedBy(scope models.Scope, of *models.Integration, email string) (all []accounts.Held, err error) {
	owner, err := people.ByEmail(scope, email)
	if err != nil {
		return nil, err
	}
	rows, err := models.List[models.Account](scope.Where("integration_id = ? AND owner_id = ?", of.ID, owner.ID).Order("id"))
	for _, account := range rows {
		all = append(all, accounts.Held{Account: account, Of: of, Owner: owner})
	}
	return all, err
}
