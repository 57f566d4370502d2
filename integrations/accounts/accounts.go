// Package accounts keeps credentials, and turns them into connections.
package accounts

import (
	"cmp"

	"errand/locales"
	"errand/models"
)

// Name identifies an account among an integration's.
type Name struct {
	// Owner is nil for the company.
	Owner *models.Person
	Label string
}

// String names the account in the audit, alike in every language.
func (n Name) String() string {
	owner := "company"
	if n.Owner != nil {
		owner = n.Owner.Email
	}
	if n.Label == "" {
		return owner
	}
	return owner + "/" + n.Label
}

func (n Name) ownerID() models.ID {
	if n.Owner == nil {
		return ""
	}
	return n.Owner.ID
}

// Find returns the account with a name, or nil.
func Find(scope models.Scope, of *models.Integration, name Name) (*models.Account, error) {
	return models.Optional[models.Account](scope.Where("integration_id = ? AND owner_id = ? AND name = ?", of.ID, name.ownerID(), name.Label))
}

// Put lets a keeper add an account or change it. What is not given is kept, but
// only giving the secrets anew lets them go to the integration's new address.
func Put(tx *models.Tx, of *models.Integration, name Name, given Credentials) (*models.Account, models.Change, error) {
	before, err := Find(tx.Scope, of, name)
	if err != nil {
		return nil, models.Change{}, err
	}
	after := *cmp.Or(before, &models.Account{Row: models.Row{ID: models.NewID()}, IntegrationID: of.ID, OwnerID: name.ownerID(), Name: name.Label})
	switch {
	case !after.KeptBy(tx.Actor, of):
		return nil, models.Change{}, locales.E("rule.keepers_only")
	case !of.Connection.NeedsAccount():
		return nil, models.Change{}, locales.E("accounts.not_needed", "Integration", of.Name)
	}
	stored, err := Unseal(tx.Store(), after.Row, after.Sealed)
	if err != nil {
		return nil, models.Change{}, err
	}
	given = given.tidied(of.Connection.Auth)
	merged := stored.with(given)
	if err := merged.check(of.Connection); err != nil {
		return nil, models.Change{}, err
	}
	if before == nil || !merged.equal(stored) {
		after.Sealed = Seal(tx, after.ID, merged)
	}
	if before == nil || given.holdsEverySecret(of.Connection) {
		after.Address = of.Connection.Address()
	}
	change, err := models.Put(tx, "account", models.AuditEvent{Subject: of.Name, Account: name.String()}, before, &after)
	return &after, change, err
}

// Remove lets a keeper or an admin delete an account, with its shares.
func Remove(tx *models.Tx, of *models.Integration, name Name) (models.Change, error) {
	account, err := Find(tx.Scope, of, name)
	if err != nil || account == nil {
		return models.Change{}, err
	}
	if !account.KeptBy(tx.Actor, of) && !tx.Actor.IsAdmin() {
		return models.Change{}, locales.E("rule.keepers_only")
	}
	if err := tx.Where("integration_id = ? AND account_id = ?", of.ID, account.ID).Delete(&models.Share{}).Error; err != nil {
		return models.Change{}, err
	}
	if err := tx.All().Delete(account).Error; err != nil {
		return models.Change{}, err
	}
	return models.Change{Removed: true}, tx.Reconfigured(models.AuditEvent{Event: "account.removed", Subject: of.Name, Account: name.String()})
}

// Paused counts the accounts whose keepers have not agreed to the integration's address.
func Paused(scope models.Scope, of *models.Integration) (count int64, err error) {
	err = scope.Where("integration_id = ? AND address <> ?", of.ID, of.Connection.Address()).Model(&models.Account{}).Count(&count).Error
	return count, err
}
