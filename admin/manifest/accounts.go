package manifest

import (
	"slices"
	"strings"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func (a *application) applyAccounts(of *models.Integration, whole Integration, list spot) error {
	named := map[string]bool{}
	for index, spec := range whole.Accounts {
		spec.Share = whole.orNobody(spec.Share)
		at, name := list.item(index), accounts.Name{Label: spec.Name}
		var err error
		if spec.Owner == "" {
			err = locales.E("manifest.missing", "Key", "owner")
		} else if !strings.EqualFold(spec.Owner, company) {
			name.Owner, err = people.ByEmail(a.tx.Scope, spec.Owner)
		}
		if err == nil && named[name.String()] {
			err = locales.E("manifest.twice", "Name", name.String())
		}
		if err != nil {
			return at.key("owner").blame(err)
		}
		named[name.String()] = true
		if err := a.applyAccount(of, name, spec, at); err != nil {
			return err
		}
	}
	paused, err := accounts.Paused(a.tx.Scope, of)
	if paused > 0 {
		a.warn(locales.T("manifest.paused", "Name", of.Name, "Count", paused))
	}
	return err
}

func (a *application) applyAccount(of *models.Integration, name accounts.Name, spec Account, at spot) error {
	what := locales.T("manifest.account", "Name", name.String(), "Integration", of.Name)
	if spec.Remove {
		change, err := accounts.Remove(a.tx, of, name)
		a.report(what, change, nil)
		return at.blame(err)
	}
	if spec.Secret == nil && spec.Values == nil { // as in an export
		if existing, err := accounts.Find(a.tx.Scope, of, name); existing == nil {
			a.warn(locales.T("manifest.account_skipped", "What", what))
			return err
		}
	}
	credentials, err := a.credentials(of, spec, at)
	if err != nil {
		return err
	}
	account, change, err := accounts.Put(a.tx, of, name, credentials)
	if err != nil {
		return at.blame(err)
	}
	if spec.Share == nil {
		a.report(what, change, nil)
		return nil
	}
	audiences, err := a.audiences(spec.Share, at.key("share"))
	if err != nil {
		return err
	}
	shared, err := access.ShareAccount(a.tx, of, account, name, audiences)
	a.reportShared(what, change, shared, len(audiences))
	return at.key("share").blame(err)
}

func (a *application) credentials(of *models.Integration, spec Account, at spot) (c accounts.Credentials, err error) {
	c = accounts.Credentials{Values: map[string]string{}}
	if c.Username, err = a.resolve(spec.Username); err != nil {
		return c, at.key("username").blame(err)
	}
	if spec.Secret != nil {
		if c.Secret, err = a.resolve(*spec.Secret); err == nil && strings.TrimSpace(c.Secret) == "" {
			err = locales.E("accounts.lacks", "Field", "secret")
		}
		if err != nil {
			return c, at.key("secret").blame(err)
		}
	}
	for name, value := range spec.Values {
		known := slices.IndexFunc(of.Connection.Parameters, func(p models.Parameter) bool {
			return p.From == models.FromAccount && strings.EqualFold(p.Name, name)
		})
		if known < 0 {
			return c, at.key("values").key(name).blame(locales.E("manifest.no_such_parameter", "Name", name))
		}
		if c.Values[of.Connection.Parameters[known].Name], err = a.resolve(value); err != nil {
			return c, at.key("values").key(name).blame(err)
		}
	}
	return c, nil
}
