package manifest

import (
	"errors"
	"slices"
	"strings"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/yamlfile"
)

func (a *application) applyAccounts(of *models.Integration, whole Integration, list yamlfile.Spot) error {
	named := map[string]bool{}
	for index, spec := range whole.Accounts {
		spec.Share = orNobody(whole, spec.Share)
		at, name := list.Item(index), accounts.Name{Label: spec.Name}
		var err error
		switch {
		case spec.Owner == "":
			err = locales.E("manifest.missing", "Key", "owner")
		case !a.mayKeep(of, spec) && !a.Actor.IsAdmin():
			err = locales.E("rule.keepers_only")
		case !strings.EqualFold(spec.Owner, company):
			name.Owner, err = people.ByEmail(a.tx.Scope, spec.Owner)
		}
		if err == nil && named[name.String()] {
			err = locales.E("manifest.twice", "Name", name.String())
		}
		if err != nil {
			return at.Key("owner").Blame(err)
		}
		named[name.String()] = true
		apply := a.applyAccount
		if !a.mayKeep(of, spec) {
			apply = a.repeatAccount
		}
		if err := apply(of, name, spec, at); err != nil {
			return err
		}
	}
	return nil
}

func accountText(of *models.Integration, name accounts.Name) locales.Text {
	return locales.T("manifest.account", "Name", name.String(), "Integration", of.Name)
}

func (a *application) applyAccount(of *models.Integration, name accounts.Name, spec Account, at yamlfile.Spot) error {
	what := accountText(of, name)
	signsIn := of.Connection.Auth.Type == models.OAuth
	if signsIn && spec.Secret != nil {
		return at.Key("secret").Blame(locales.E("manifest.signs_in", "Name", of.Name))
	}
	existing, err := accounts.Find(a.tx.Scope, of, name)
	held, change := accounts.Held{Account: existing, Of: of, Owner: name.Owner}, models.Change{}
	switch bare := spec.Secret == nil && spec.Values == nil; { // as in an export
	case err != nil, spec.Remove && existing == nil:
		return err
	case spec.Remove:
		a.removed = append(a.removed, held)
		a.report(what, models.Change{Removed: true}, nil)
		return at.Blame(accounts.Remove(a.tx, held))
	case existing == nil && (bare || signsIn):
		a.warn(locales.T("manifest.account_skipped", "What", what))
		return nil
	case !bare || spec.Username != "":
		if held, change, err = a.putAccount(of, name, spec, at); err != nil {
			return err
		}
	}
	parts := map[string]bool{}
	stored, _ := a.storedAccount(of, name)
	if spec.Share != nil {
		if parts["share"], err = a.shareAccount(held, what, spec.Share, stored.Share, at.Key("share")); err != nil {
			return err
		}
	}
	for index, email := range spec.DefaultFor {
		if !a.actsFor(email) {
			if slices.Contains(stored.DefaultFor, people.Email(email)) {
				continue
			}
			return at.Key("default_for").Item(index).Blame(locales.E("manifest.own_default"))
		}
		a.choices = append(a.choices, choice{held, email, what, at.Key("default_for").Item(index)})
	}
	a.reportShared(what, change, parts, len(spec.Share))
	return nil
}

func (a *application) putAccount(of *models.Integration, name accounts.Name, spec Account, at yamlfile.Spot) (held accounts.Held, change models.Change, err error) {
	credentials, err := a.credentials(of, spec, at)
	if err != nil {
		return held, change, err
	}
	if held, change, err = accounts.Put(a.tx, of, name, credentials, nil); err == nil && change.Created && spec.Accepts != nil && !*spec.Accepts {
		held.CreatedAt-- // like one that was handed over, it is then older than its ownership
		err = models.Save(a.tx, held.Account, "created_at")
	}
	return held, change, at.Blame(err)
}

// choice waits until every share is in place.
type choice struct {
	account accounts.Held
	email   string
	what    locales.Text
	at      yamlfile.Spot
}

func (a *application) applyChoices(*File) error {
	for _, c := range a.choices {
		person, err := people.ByEmail(a.tx.Scope, c.email)
		if err != nil {
			return c.at.Blame(err)
		}
		changed, err := access.Choose(a.tx, c.account, person)
		if _, refused := errors.AsType[*locales.Error](err); refused {
			a.warn(locales.T("manifest.not_chosen", "What", c.what, "Email", person.Email))
		} else if err != nil {
			return err
		}
		a.report(c.what, models.Change{}, map[string]bool{"default_for": changed})
	}
	return nil
}

func (a *application) credentials(of *models.Integration, spec Account, at yamlfile.Spot) (c accounts.Credentials, err error) {
	c = accounts.Credentials{Values: map[string]string{}}
	if c.Username, err = a.resolve(spec.Username); err != nil {
		return c, at.Key("username").Blame(err)
	}
	if spec.Secret != nil {
		if c.Secret, err = a.resolve(*spec.Secret); err == nil && strings.TrimSpace(c.Secret) == "" {
			err = locales.E("accounts.lacks", "Field", "secret")
		}
		if err != nil {
			return c, at.Key("secret").Blame(err)
		}
	}
	for name, value := range spec.Values {
		known := slices.IndexFunc(of.Connection.Parameters, func(p models.Parameter) bool {
			return p.From == models.FromAccount && strings.EqualFold(p.Name, name)
		})
		if known < 0 {
			return c, at.Key("values").Key(name).Blame(locales.E("manifest.no_such_parameter", "Name", name))
		}
		if c.Values[of.Connection.Parameters[known].Name], err = a.resolve(value); err != nil {
			return c, at.Key("values").Key(name).Blame(err)
		}
	}
	return c, nil
}
