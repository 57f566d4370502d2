package manifest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

// An export by the operator or by another admin holds what is other people's own.
// An admin's token cannot change that, but may repeat it.

// readStored notes the integrations as the operator would export them.
func (a *application) readStored(file *File) error {
	if a.Actor.Operator || !a.Actor.IsAdmin() || len(file.Integrations) == 0 {
		return nil
	}
	whole, err := exported(a.tx.Scope, models.Actor{Workspace: a.Actor.Workspace, Operator: true})
	a.stored = map[string]Integration{}
	for _, spec := range whole.Integrations {
		a.stored[spec.Name] = spec
	}
	return err
}

func (a *application) storedAccount(of *models.Integration, name accounts.Name) (Account, bool) {
	owner := company
	if name.Owner != nil {
		owner = name.Owner.Email
	}
	for _, stored := range a.stored[of.Name].Accounts {
		if stored.Owner == owner && stored.Name == name.Label {
			return stored, true
		}
	}
	return Account{}, false
}

// repeatAccount takes an admin's entry for somebody else's account, if it asks for no change.
func (a *application) repeatAccount(of *models.Integration, name accounts.Name, spec Account, at yamlfile.Spot) error {
	stored, exists := a.storedAccount(of, name)
	direct := slices.DeleteFunc(slices.Clone(stored.Share), func(l Loan) bool { return l.PassedOnBy != "" })
	switch bare := spec.Secret == nil && spec.Values == nil && spec.Username == ""; {
	case bare && !exists:
		a.warn(locales.T("manifest.others_skipped", "What", accountText(of, name)))
	case !bare, !among(stored.DefaultFor, spec.DefaultFor...), spec.Share != nil && (!among(stored.Share, spec.Share...) || !among(spec.Share, direct...)):
		return at.Key("owner").Blame(locales.E("manifest.others_account", "Email", strings.ToLower(spec.Owner)))
	}
	return nil
}

// among reports whether a list holds all of some entries, as a file would spell them.
func among[T any](list []T, entries ...T) bool {
	spelled := map[string]bool{}
	for _, entry := range list {
		text, _ := yaml.Marshal(entry) // plain data always encodes
		spelled[string(text)] = true
	}
	return !slices.ContainsFunc(entries, func(entry T) bool {
		text, _ := yaml.Marshal(entry)
		return !spelled[string(text)]
	})
}
