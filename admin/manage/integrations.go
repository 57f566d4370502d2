package manage

import (
	"cmp"
	"slices"

	"errand/approvals"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// Integrations returns those that the person sees, and those of theirs that are off. The latter come without tools or reach.
func (k Clerk) Integrations() ([]*access.Source, error) {
	sources := k.view.Seen()
	off, err := catalog.SwitchedOff(k.scope, k.actor)
	for _, of := range off {
		sources = append(sources, &access.Source{Stock: &access.Stock{Integration: of}})
	}
	return sources, err
}

// Tools returns an integration's that fit a search. Only its editors learn of those that are withheld.
func (k Clerk) Tools(of *access.Source, search string) []*access.Tool {
	edits := of.EditableBy(k.actor)
	return slices.DeleteFunc(slices.Clone(of.Tools), func(t *access.Tool) bool {
		return !edits && approvals.Facts(of, t).Withheld() || !t.Mentions(search, k.view.Lang())
	})
}

// Describe returns an integration's description, or else its template's.
func (p Parts) Describe(of *models.Integration, lang locales.Lang) string {
	if template := p.Templates.Find(of.Template); template != nil {
		return cmp.Or(of.Description, template.Description.In(lang))
	}
	return of.Description
}

// Change takes some steps in one transaction. Each gets the integration as it is by then.
func (k Clerk) Change(id models.ID, steps ...func(*models.Tx, *models.Integration) error) error {
	return k.write(func(tx *models.Tx) error {
		for _, step := range steps {
			of, err := models.Get[models.Integration](tx.Scope, id)
			if err == nil {
				err = step(tx, of)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ChangeAccount writes to an account as it is by then.
func (k Clerk) ChangeAccount(id models.ID, change func(*models.Tx, accounts.Held) error) error {
	return k.write(func(tx *models.Tx) error {
		h, err := accounts.Load(tx.Scope, id)
		if err != nil {
			return err
		}
		return change(tx, h)
	})
}

// Check examines an integration now, and first sets up a sign-in that is missing.
func (k Clerk) Check(id models.ID) (catalog.Examination, error) {
	of, err := models.Get[models.Integration](k.scope, id)
	if err != nil {
		return catalog.Examination{}, err
	}
	return k.parts.Examine(k.ctx, k.actor, k.parts.SetUpIfEditor(k.ctx, k.actor, of))
}

// RegisterAgain gets a new app from the provider, which signs everyone out.
func (k Clerk) RegisterAgain(of *models.Integration, agree Agree) error {
	var effects []locales.Text
	count, err := accounts.Count(k.scope, of)
	if count > 0 {
		effects = []locales.Text{locales.T("manifest.signed_out", "Name", of.Title, "Count", count)}
	}
	if err = cmp.Or(err, agree(effects)); err != nil {
		return err
	}
	_, err = k.parts.SetUpSignIn(k.ctx, k.actor, of, true)
	return err
}
