package people

import (
	"cmp"
	"slices"
	"time"

	"errand/locales"
	"errand/models"
)

const (
	pendingLife = 7 * 24 * time.Hour
	// sameSitting is how long a browser is taken to be in the hands of whoever signed in with it.
	sameSitting = 30 * time.Minute
)

var errLinkGone = locales.E("signin.link_gone")

// await keeps one pending link per person and provider. Its id changes with the identity, so nobody confirms one they did not see.
func (c contact) await(tx *models.Tx) (*models.PendingLink, error) {
	if err := forget(tx, &models.PendingLink{}, c.known.ID, c.Provider, c.ExternalID); err != nil {
		return nil, err
	}
	pending := &models.PendingLink{
		Row:      models.Row{ID: models.DeriveID("pending link", string(c.known.ID), c.Provider, c.ExternalID)},
		PersonID: c.known.ID, Provider: c.Provider, ExternalID: c.ExternalID, Title: c.Title, Name: c.Name,
		Guest: c.Guest, Vouched: c.Vouched, Replaces: c.linkedHere, Browser: c.Browser, Claimed: c.Groups,
	}
	return pending, models.Insert(tx, pending)
}

// PendingLinks returns the identities that wait to become a person's, oldest first.
func PendingLinks(scope models.Scope, person models.ID) ([]*models.PendingLink, error) {
	return models.List[models.PendingLink](scope.Where("person_id = ? AND created_at > ?", person, models.Now().Add(-pendingLife)).Order("created_at"))
}

// OwnPendingLinks returns those that the person can confirm themselves, in this browser.
func OwnPendingLinks(scope models.Scope, person, browser models.ID) ([]*models.PendingLink, error) {
	links, err := PendingLinks(scope, person)
	return slices.DeleteFunc(links, func(l *models.PendingLink) bool { return !ownToConfirm(l, browser, models.Now()) }), err
}

// ownToConfirm never shows somebody a sign-in that another browser made with their email.
func ownToConfirm(l *models.PendingLink, browser models.ID, now models.Time) bool {
	return !l.Replaces && (l.Browser == "" || l.Browser == browser && now < l.CreatedAt.Add(sameSitting))
}

// ConfirmLink lets an admin make a pending identity its person's, in place of any other at that provider.
func ConfirmLink(tx *models.Tx, id models.ID) error {
	if !tx.Actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	pending, err := lockPending(tx, id)
	if err != nil {
		return err
	}
	return confirm(tx, pending)
}

// ConfirmOwnLink lets a person confirm one of OwnPendingLinks, and returns it.
func ConfirmOwnLink(tx *models.Tx, id, browser models.ID) (*models.PendingLink, error) {
	pending, err := lockPending(tx, id)
	if err != nil || !tx.Actor.Is(pending.PersonID) || !ownToConfirm(pending, browser, tx.Now) {
		return nil, cmp.Or(err, errLinkGone)
	}
	return pending, confirm(tx, pending)
}

// DismissLink lets an admin, or its person, turn a pending identity down.
func DismissLink(tx *models.Tx, id models.ID) error {
	pending, err := lockPending(tx, id)
	if err != nil || !tx.Actor.IsAdmin() && !tx.Actor.Is(pending.PersonID) {
		return cmp.Or(err, errLinkGone)
	}
	person, err := models.Get[models.Person](tx.Scope, pending.PersonID)
	if err != nil {
		return err
	}
	return cmp.Or(tx.All().Delete(pending).Error,
		tx.Audit(models.AuditEvent{Event: "person.link_dismissed", Subject: person.Email, Detail: pending.Provider + " " + pending.ExternalID, Outcome: string(models.Done)}))
}

func lockPending(tx *models.Tx, id models.ID) (*models.PendingLink, error) {
	if err := tx.LockSetUp(); err != nil {
		return nil, err
	}
	pending, err := models.Optional[models.PendingLink](tx.Where("id = ? AND created_at > ?", id, tx.Now.Add(-pendingLife)))
	if pending == nil {
		return nil, cmp.Or(err, errLinkGone)
	}
	return pending, nil
}

func confirm(tx *models.Tx, pending *models.PendingLink) error {
	person, err := models.Get[models.Person](tx.Scope, pending.PersonID)
	if err != nil {
		return err
	}
	if _, err := (contact{known: person, Claim: Claim{Profile: Profile{Name: pending.Name, Guest: pending.Guest}}}).enrol(tx); err != nil {
		return err
	}
	return cmp.Or(link(tx, person.ID, pending.Provider, pending.ExternalID),
		tx.Reconfigured(models.AuditEvent{Event: "person.linked", Subject: person.Email, Detail: pending.Provider + " " + pending.ExternalID}),
		followClaims(tx, person, pending.Claimed))
}
