package access

import (
	"errors"

	"errand/integrations/accounts"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

// Choose makes an account that a person may use their default. The person or the operator may.
func Choose(tx *models.Tx, h accounts.Held, person *models.Person) (changed bool, err error) {
	reach, err := ReachOf(tx.Scope, h.Of, person.ID)
	switch {
	case err != nil:
		return false, err
	case reach.Find(h.ID).Account == nil, !tx.Actor.Is(person.ID) && !tx.Actor.Operator:
		return false, locales.E("access.not_usable")
	}
	err = errors.Join(
		prompts.Close(tx, h.Of.ID, locales.T("access.chosen", "Account", h.Label().For(person.ID)), "person_id = ? AND need = ?", person.ID, models.NeedChoice),
		prompts.Release(tx, h.Of.ID, "", person.ID),
	)
	if err != nil || reach.Chosen == h.ID {
		return false, err
	}
	event := h.Event("account.chosen")
	event.Detail = person.Email
	return true, errors.Join(
		tx.Where("person_id = ? AND integration_id = ?", person.ID, h.Of.ID).Delete(&models.Choice{}).Error,
		models.Insert(tx, &models.Choice{PersonID: person.ID, IntegrationID: h.Of.ID, AccountID: h.ID}),
		tx.Reconfigured(event),
	)
}
