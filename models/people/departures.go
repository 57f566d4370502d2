package people

import (
	"errors"

	"errand/models"
)

// OutOfStep reports whether a chat app's word on a user calls for FollowStanding.
func OutOfStep(identity *models.Identity, gone bool) bool {
	if gone {
		return identity.Departure == "" || identity.Departure == models.Spared
	}
	return identity.Departure != ""
}

// FollowStanding deactivates the person whom a chat app has deactivated, unless they are the
// last admin. It acts once on each change there, so an admin's later decision stands.
func FollowStanding(tx *models.Tx, provider, externalID string, gone bool) error {
	if err := tx.LockSetUp(); err != nil {
		return err
	}
	identity, err := models.Optional[models.Identity](tx.Where("provider = ? AND external_id = ?", provider, externalID))
	if identity == nil || !OutOfStep(identity, gone) {
		return err
	}
	before, err1 := models.Get[models.Person](tx.Scope, identity.PersonID)
	otherAdmin, err2 := models.Optional[models.Person](tx.Where("role = ? AND active AND id <> ?", models.Admin, identity.PersonID))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	after, was := *before, identity.Departure
	switch {
	case !gone:
		identity.Departure, after.Active = "", before.Active || was == models.Deactivated
	case !before.Active:
		identity.Departure = models.Noted
	case isAdmin(before) && otherAdmin == nil:
		if identity.Departure = models.Spared; was != models.Spared {
			err = tx.Audit(models.AuditEvent{Event: "person.changed", Subject: before.Email, Outcome: string(models.Refused), Detail: "active (the last admin)"})
		}
	default:
		identity.Departure, after.Active = models.Deactivated, false
	}
	_, unsaved := models.Put(tx, "person", models.AuditEvent{Subject: before.Email, Detail: "(" + standing(&after) + ")"}, before, &after)
	return errors.Join(err, unsaved, forfeitCards(tx, &after), models.Save(tx, identity, "departure"))
}

// overrule leaves a chat app nothing to undo, once an admin has switched a person on or off.
func overrule(tx *models.Tx, person models.ID) error {
	return tx.Where("person_id = ? AND departure = ?", person, models.Deactivated).Model(&models.Identity{}).UpdateColumn("departure", models.Noted).Error
}

// forfeitCards has a deactivated person's open cards voided, so that none runs after their return.
func forfeitCards(tx *models.Tx, person *models.Person) error {
	if person.Active {
		return nil
	}
	open, err := models.List[models.Call](tx.Where("person_id = ? AND state IN ('waiting', 'approving')", person.ID).Select("id", "surface"))
	for _, call := range open {
		err = errors.Join(err, tx.Notify(models.Notice{Kind: models.CallForfeited, SubjectID: call.ID, Surface: call.Surface}))
	}
	return err
}
