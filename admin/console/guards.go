package console

import (
	"errors"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

var errForbidden = errors.New("forbidden")

type forbidden struct{ error }

func (f forbidden) Unwrap() []error { return []error{f.error, errForbidden} }

func anyone(*request) error { return nil }

func admins(r *request) error {
	if !r.actor.IsAdmin() {
		return forbidden{locales.E("rule.admins_only")}
	}
	return nil
}

func (r *request) builds() bool { return r.Viewer.Role != models.Member }

func builders(r *request) error {
	if !r.builds() {
		return forbidden{locales.E("rule.builders_only")}
	}
	return nil
}

// only keeps one form of a page to fewer people than the page.
func only(admit, do handler) handler {
	return func(r *request) error {
		if err := admit(r); err != nil {
			return err
		}
		return do(r)
	}
}

func (r *request) load(id models.ID) error {
	of, err := models.Get[models.Integration](r.scope, id)
	if err == nil {
		r.source, err = r.view.Lookup(r.scope, of)
	}
	return err
}

func (r *request) edits() bool { return r.source.EditableBy(r.actor) }

// users admits those who see an integration, and hides from all others that it exists.
func users(r *request) error {
	if err := r.load(r.param()); err != nil {
		return err
	}
	if r.source.DraftUntil != 0 || !r.edits() && (!r.source.Enabled || !r.source.Sees()) {
		return models.ErrNotFound
	}
	return nil
}

func editors(r *request) error {
	if err := users(r); err != nil || r.edits() {
		return err
	}
	return forbidden{locales.E("rule.editors_only")}
}

func drafter(r *request) error {
	if err := r.load(r.param()); err != nil || r.source.DraftUntil != 0 && r.actor.Is(r.source.OwnerID) {
		return err
	}
	return models.ErrNotFound
}

// holders admits an account's keepers and users, and admins.
func holders(r *request) (err error) {
	r.account, err = accounts.Load(r.scope, r.param())
	if _, gone := errors.AsType[*locales.Error](err); gone {
		return models.ErrNotFound
	} else if err != nil {
		return err
	}
	if r.source, err = r.view.Lookup(r.scope, r.account.Of); err != nil || r.actor.IsAdmin() || r.keeps(r.account) || r.source.Find(r.account.ID).Account != nil {
		return err
	}
	return models.ErrNotFound
}

func (r *request) keeps(h accounts.Held) bool { return h.KeptBy(r.actor, h.Of) }

func (r *request) holding() access.Holding {
	return access.Holding{Of: r.source.Integration, Reader: r.Viewer.ID, Reach: r.source.Reach}
}
