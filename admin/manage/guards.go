package manage

import (
	"errors"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// Admins refuses everybody else.
func (k Clerk) Admins() error {
	if !k.actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	return nil
}

// Builders refuses those who may not add an integration.
func (k Clerk) Builders() error {
	if k.actor.Person.Role == models.Member {
		return locales.E("rule.builders_only")
	}
	return nil
}

// Editors refuses those who may not change an integration.
func (k Clerk) Editors(of *models.Integration) error {
	if !of.EditableBy(k.actor) {
		return locales.E("rule.editors_only")
	}
	return nil
}

// MayRun says why the actor cannot name a program.
func (k Clerk) MayRun(command []string) error {
	if err := k.Admins(); err != nil {
		return err
	}
	return k.parts.MayRun(command)
}

// Load returns an integration as it is now. It checks nothing.
func (k Clerk) Load(id models.ID) (*access.Source, error) {
	of, err := models.Get[models.Integration](k.scope, id)
	if err != nil {
		return nil, err
	}
	return k.view.Lookup(k.scope, of)
}

// Integration returns one by its id or short name, and hides from those who do not see it that it exists.
func (k Clerk) Integration(key string) (*access.Source, error) {
	source, err := k.Load(models.ID(key))
	if errors.Is(err, models.ErrNotFound) {
		var of *models.Integration
		if of, err = catalog.Find(k.scope, key); of != nil {
			source, err = k.view.Lookup(k.scope, of)
		}
	}
	if err == nil && (source == nil || source.DraftUntil != 0 || !source.EditableBy(k.actor) && (!source.Enabled || !source.Sees())) {
		return nil, models.ErrNotFound
	}
	return source, err
}

// Account returns one, with its integration, to its keepers and users and to admins.
func (k Clerk) Account(id models.ID) (accounts.Held, *access.Source, error) {
	h, err := accounts.Load(k.scope, id)
	if _, gone := errors.AsType[*locales.Error](err); gone {
		return h, nil, models.ErrNotFound
	} else if err != nil {
		return h, nil, err
	}
	source, err := k.view.Lookup(k.scope, h.Of)
	if err == nil && !k.actor.IsAdmin() && !h.KeptBy(k.actor, h.Of) && source.Find(h.ID).Account == nil {
		err = models.ErrNotFound
	}
	return h, source, err
}
