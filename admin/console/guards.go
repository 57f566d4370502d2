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

func forbid(refusal error) error {
	if refusal == nil {
		return nil
	}
	return forbidden{refusal}
}

func anyone(*request) error { return nil }

func admins(r *request) error { return forbid(r.clerk().Admins()) }

func (r *request) builds() bool { return r.clerk().Builders() == nil }

func builders(r *request) error { return forbid(r.clerk().Builders()) }

// only keeps one form of a page to fewer people than the page.
func only(admit, do handler) handler {
	return func(r *request) error {
		if err := admit(r); err != nil {
			return err
		}
		return do(r)
	}
}

// found keeps the page's integration if another could not be read.
func (r *request) found(source *access.Source, err error) error {
	if err == nil {
		r.source = source
	}
	return err
}

func (r *request) load(id models.ID) error { return r.found(r.clerk().Load(id)) }

func (r *request) edits() bool { return r.source.EditableBy(r.actor) }

func users(r *request) error { return r.found(r.clerk().Integration(string(r.param()))) }

func editors(r *request) error {
	if err := users(r); err != nil {
		return err
	}
	return forbid(r.clerk().Editors(r.source.Integration))
}

// drafter says why a wizard has ended, as the browser's history leads back into it.
func drafter(r *request) error {
	err := r.found(r.clerk().OwnDraft(r.param()))
	if errors.Is(err, models.ErrNotFound) {
		return locales.E("wizard.ended", "Cause", err)
	}
	return err
}

func holders(r *request) (err error) {
	r.account, r.source, err = r.clerk().Account(r.param())
	return err
}

func (r *request) keeps(h accounts.Held) bool { return h.KeptBy(r.actor, h.Of) }

func (r *request) holding() access.Holding {
	return access.Holding{Of: r.source.Integration, Reader: r.Viewer.ID, Reach: r.source.Reach}
}
