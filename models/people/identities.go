package people

import (
	"cmp"
	"slices"

	"errand/locales"
	"errand/models"
)

// Profile is what a platform reports about somebody who writes for the first time.
type Profile struct {
	Email    string
	Name     string
	Language string
	Timezone string
	Guest    bool
	Outsider bool
}

// Identify returns the person behind a platform's id, or "" on first contact.
func Identify(scope models.Scope, provider, externalID string) (models.ID, error) {
	identity, err := models.Optional[models.Identity](scope.Where("provider = ? AND external_id = ?", provider, externalID))
	if identity == nil {
		return "", err
	}
	return identity.PersonID, nil
}

// contact is what decides whether a new identity is let in.
type contact struct {
	Profile
	// known is the person with the same email, if any.
	known *models.Person
	// linkedHere and linkedElsewhere say whether they have an id on this or another platform.
	linkedHere, linkedElsewhere bool
	holdsAccounts               bool
}

func (c contact) refusal() locales.Text {
	switch {
	// Another organization vouches for its own emails, so they never match a member.
	case c.Outsider && (c.known == nil || !c.known.Guest), c.Guest && c.known == nil:
		return locales.T("people.not_admitted")
	case c.Email == "":
		return locales.T("people.no_email")
	case c.linkedHere, c.linkedElsewhere && c.holdsAccounts:
		return locales.T("people.already_linked")
	}
	return locales.Text{}
}

// Admit links a platform's id to the person with its email, or to a new member.
// If it may not, it returns the reason to give.
func Admit(tx *models.Tx, provider, externalID string, profile Profile) (person models.ID, refusal locales.Text, err error) {
	// Of two first messages at once, the second must see the first one's link.
	if err := tx.LockSetUp(); err != nil {
		return "", refusal, err
	}
	if person, err = Identify(tx.Scope, provider, externalID); err != nil || person != "" {
		return person, refusal, err
	}
	profile.Email = Email(profile.Email)
	c, err := lookUp(tx.Scope, provider, profile)
	if err != nil {
		return "", refusal, err
	}
	event := models.AuditEvent{Event: "person.linked", Subject: profile.Email, Detail: provider + " " + externalID, Outcome: string(models.Done)}
	if refusal = c.refusal(); !refusal.IsZero() {
		event.Outcome = string(models.Refused)
		return "", refusal, tx.Audit(event)
	}
	if person, err = c.enrol(tx); err != nil {
		return "", refusal, err
	}
	if err := models.Insert(tx, &models.Identity{PersonID: person, Provider: provider, ExternalID: externalID}); err != nil {
		return "", refusal, err
	}
	return person, refusal, tx.Audit(event)
}

func lookUp(scope models.Scope, provider string, profile Profile) (c contact, err error) {
	c.Profile = profile
	if c.known, err = find(scope, profile.Email); err != nil || c.known == nil {
		return c, err
	}
	var providers []string
	if err := scope.Where("person_id = ?", c.known.ID).Model(&models.Identity{}).Pluck("provider", &providers).Error; err != nil || len(providers) == 0 {
		return c, err
	}
	c.linkedHere = slices.Contains(providers, provider)
	c.linkedElsewhere = !c.linkedHere
	account, err := models.Optional[models.Account](scope.Where("owner_id = ?", c.known.ID))
	c.holdsAccounts = account != nil
	return c, err
}

// enrol fills in from the profile what no admin has set.
func (c contact) enrol(tx *models.Tx) (models.ID, error) {
	person := cmp.Or(c.known, &models.Person{Email: c.Email, Role: models.Member, Active: true})
	if lang, ok := locales.Parse(c.Language); ok {
		person.Language = cmp.Or(person.Language, lang)
	}
	person.Name, person.Timezone = cmp.Or(person.Name, c.Name), cmp.Or(person.Timezone, c.Timezone)
	person.Guest = person.Guest || c.Guest
	if c.known == nil {
		err := models.Insert(tx, person)
		return person.ID, err
	}
	if err := models.Save(tx, person, "language", "name", "timezone", "guest"); err != nil {
		return "", err
	}
	return person.ID, tx.InvalidateCaches()
}

// Link lets an admin say which id a person has on a platform, in place of any other.
func Link(tx *models.Tx, person *models.Person, provider, externalID string) (changed bool, err error) {
	if !tx.Actor.IsAdmin() {
		return false, locales.E("rule.admins_only")
	}
	if holder, err := Identify(tx.Scope, provider, externalID); err != nil || holder == person.ID {
		return false, err
	}
	if err := tx.Where("provider = ? AND (person_id = ? OR external_id = ?)", provider, person.ID, externalID).Delete(&models.Identity{}).Error; err != nil {
		return false, err
	}
	if err := models.Insert(tx, &models.Identity{PersonID: person.ID, Provider: provider, ExternalID: externalID}); err != nil {
		return false, err
	}
	return true, tx.Reconfigured(models.AuditEvent{Event: "person.linked", Subject: person.Email, Detail: provider + " " + externalID})
}
