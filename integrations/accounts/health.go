package accounts

import (
	"hash/crc32"
	"slices"
	"time"

	"gorm.io/gorm"

	"errand/integrations/kind"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// CheckEvery is how often each account is tested.
const CheckEvery = 24 * time.Hour

// firstCheck spreads the accounts over the day, also those made at one moment.
func firstCheck(now models.Time, id models.ID) models.Time {
	return now.Add(time.Hour + time.Duration(crc32.ChecksumIEEE([]byte(id)))%((CheckEvery-time.Hour)/time.Second)*time.Second)
}

// Obstacle is why calls cannot run. Without a need, the person can do nothing about it.
type Obstacle struct {
	Need  models.Need
	Cause locales.Text
}

// IsZero reports whether nothing is in the way.
func (o Obstacle) IsZero() bool { return o.Cause.IsZero() }

// Hindrance says why calls must not even be tried with an account.
func (h Held) Hindrance() Obstacle {
	if moved := h.Displacement(); !moved.IsZero() {
		return moved
	}
	if h.Health.Fault == models.SignInExpired || h.Health.Fault == models.ConsentMissing {
		return Obstacle{models.NeedRenewal, h.Health.Cause}
	}
	return Obstacle{}
}

// Trouble is Hindrance, and also a refused key, with which calls are still tried.
func (h Held) Trouble() Obstacle {
	if obstacle := h.Hindrance(); !obstacle.IsZero() || h.Health.Fault != models.KeyRefused {
		return obstacle
	}
	return Obstacle{models.NeedRenewal, h.Health.Cause}
}

// Displacement says why an account's credentials must not go to its integration.
func (h Held) Displacement() Obstacle {
	address, title := h.Of.Connection.Address(), h.Of.Title
	switch signsIn := h.Of.Connection.Auth.Type == models.OAuth; {
	case signsIn && h.Tokens == "":
		return Obstacle{models.NeedRenewal, locales.T("fault.not_signed_in", "Integration", title)}
	case signsIn && !SameHost(h.Address, address):
		return Obstacle{models.NeedRenewal, locales.T("fault.moved", "Integration", title)}
	case signsIn && h.AppKey != h.Of.SignIn.AppKey:
		return Obstacle{models.NeedRenewal, locales.T("fault.other_app", "Integration", title)}
	case h.Address != address:
		return Obstacle{models.NeedConfirmation, locales.T("fault.paused", "Integration", title)}
	}
	return Obstacle{}
}

// Working starts a query for the accounts that count as connected: those whose keepers need do nothing.
func Working(scope models.Scope, of *models.Integration) *gorm.DB {
	query := scope.Where("integration_id = ? AND address = ?", of.ID, of.Connection.Address()).Model(&models.Account{}).
		Where("health = '{}' OR health LIKE ? OR health LIKE ?", `{"fault":"`+models.Unreachable+`%`, `{"fault":"`+models.ScopeMissing+`%`)
	if of.Connection.Auth.Type == models.OAuth {
		query = query.Where("app_key = ? AND app_key <> ''", of.SignIn.AppKey)
	}
	return query
}

// Renewal names the step with which a keeper mends or replaces an account.
func (h Held) Renewal() locales.Text {
	switch {
	case h.Hindrance().Need == models.NeedConfirmation:
		return locales.T("prompt.confirm_address")
	case h.Of.Connection.Auth.Type == models.OAuth:
		return locales.T("prompt.renew")
	}
	return locales.T("desk.replace_key")
}

// Broken is an error that only the account's keeper can mend.
type Broken struct {
	Health models.Health
	cause  error
}

func (b *Broken) Error() string { return b.cause.Error() }
func (b *Broken) Unwrap() error { return b.cause }

// Note stores how an account was found, unless it has been replaced since. It
// reports whether it is still that account.
func Note(tx *models.Tx, h Held, found models.Health) (current bool, err error) {
	if err := tx.LockSetUp(); err != nil {
		return false, err
	}
	stored, err := models.Optional[models.Account](tx.Locking("id = ? AND sealed = ?", h.ID, h.Sealed))
	if stored == nil {
		return false, err
	}
	was := stored.Health
	if found.Fault == was.Fault && slices.Equal(found.Scopes, was.Scopes) {
		return true, nil
	}
	if stored.Health = found; found.Fault != "" {
		stored.Health.Since = tx.Now
	}
	if err := models.Save(tx, stored, "health"); err != nil {
		return false, err
	}
	event := h.Event("account.broke")
	if event.Detail = string(found.Fault); found.Fault == "" {
		event.Event = "account.recovered"
	}
	if err := tx.Reconfigured(event); err != nil || found.Fault != "" || was.Fault == models.Unreachable {
		return true, err
	}
	// What waited is not sent again: a service may list its tools for a key that it lets call none.
	return true, prompts.Close(tx, h.IntegrationID, locales.T("accounts.works_again", "Integration", h.Of.Title), "account_id = ? AND need = ?", h.ID, models.NeedRenewal)
}

// Keeper returns whom to tell about an account: the person at hand if they can
// mend it, or else its owner, its integration's owner or the first admin. It may be nil.
func Keeper(scope models.Scope, h Held, atHand *models.Person) (*models.Person, error) {
	able := func(person *models.Person) bool {
		actor := models.Actor{Person: person}
		return person != nil && h.KeptBy(actor, h.Of) && h.mayMove(actor)
	}
	switch {
	case able(atHand):
		return atHand, nil
	case h.Owner != nil:
		return h.Owner, nil
	}
	if owner, err := models.Get[models.Person](scope, h.Of.OwnerID); err != nil || able(owner) {
		return owner, err
	}
	return people.FirstAdmin(scope)
}

// Ask returns the prompt that has a keeper mend an account.
func (h Held) Ask(keeper *models.Person, obstacle Obstacle) prompts.Ask {
	return prompts.Ask{Of: h.Of, Prompt: models.Prompt{
		PersonID: keeper.ID, AccountID: h.ID, Company: h.Owner == nil, Name: h.Name, Need: obstacle.Need, Cause: obstacle.Cause, Place: models.OnCard,
	}}
}

// Allows reports whether an account's sign-in was granted some scopes.
func (h Held) Allows(scopes []string) bool {
	return len(scopes) == 0 || h.Account == nil || h.Tokens == "" || kind.Covers(h.Scopes, scopes)
}

// Narrowed reports whether a new sign-in could add tools: a scope was declined, or has been added since.
func (h Held) Narrowed() bool { return h.Account != nil && h.Of.IsSuite() && !h.Allows(h.Of.Scopes()) }
