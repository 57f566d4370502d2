package people

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"errand/locales"
	"errand/models"
)

// CheckName says why a person cannot be called so.
func CheckName(name string) error {
	const longest = 100
	if utf8.RuneCountInString(name) > longest || strings.Contains(name, "\n") {
		return locales.E("rule.too_long", "Field", locales.T("people.name"), "Limit", longest)
	}
	return nil
}

// SetOwn lets a person change their name, language and time zone.
func SetOwn(tx *models.Tx, name string, language locales.Lang, zone string) error {
	if err := CheckName(name); err != nil {
		return err
	}
	before, err := models.Lock[models.Person](tx, tx.Actor.Person.ID)
	if err != nil {
		return err
	}
	after := *before
	after.Name, after.Language, after.Timezone = name, language, zone
	_, err = models.Put(tx, "person", models.AuditEvent{Subject: before.Email}, before, &after)
	return err
}

// RenameGroup lets an admin call a group something else.
func RenameGroup(tx *models.Tx, group *models.Group, name string) error {
	if name = groupName(name); name == group.Name {
		return nil
	}
	if err := mayName(tx.Actor, name); err != nil {
		return err
	}
	if other, err := findGroup(tx.Scope, name); err != nil {
		return err
	} else if other != nil {
		return locales.E("people.group_exists", "Name", name)
	}
	after := *group
	after.Name = name
	_, err := models.Put(tx, "group", models.AuditEvent{Subject: name, Detail: group.Name}, group, &after)
	return err
}

// SetClaim lets an admin say what the sign-in provider calls a group.
func SetClaim(tx *models.Tx, group *models.Group, claim string) (changed bool, err error) {
	if !tx.Actor.IsAdmin() {
		return false, locales.E("rule.admins_only")
	}
	after := *group
	after.Claim = groupName(claim)
	if other, err := models.Optional[models.Group](tx.Where("claim = ? AND claim <> '' AND id <> ?", after.Claim, group.ID)); err != nil {
		return false, err
	} else if other != nil {
		return false, locales.E("people.claim_taken", "Name", other.Name)
	}
	change, err := models.Put(tx, "group", models.AuditEvent{Subject: group.Name}, group, &after)
	return !change.None(), err
}

// DeleteGroup lets an admin end a group, and all that is shared with it.
func DeleteGroup(tx *models.Tx, group *models.Group) error {
	workspace, err := models.Lock[models.Workspace](tx, tx.Workspace)
	switch {
	case err != nil:
		return err
	case !tx.Actor.IsAdmin():
		return locales.E("rule.admins_only")
	case slices.Contains(workspace.OnlyGroups, group.ID):
		return locales.E("people.group_admits", "Name", group.Name)
	}
	return errors.Join(
		tx.Where("audience = ?", group.ID).Delete(&models.Share{}).Error,
		tx.All().Delete(group).Error,
		tx.Reconfigured(models.AuditEvent{Event: "group.removed", Subject: group.Name}),
	)
}

// SetMembers lets an admin put people into a group, or take them out.
func SetMembers(tx *models.Tx, group *models.Group, ids []models.ID, in bool) error {
	if !tx.Actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	persons, err := models.List[models.Person](tx.Where("id IN ?", ids).Select("id", "email"))
	if len(persons) == 0 {
		return err
	}
	var rows []*models.Membership
	var emails []string
	for _, person := range persons {
		rows, emails = append(rows, &models.Membership{PersonID: person.ID, GroupID: group.ID}), append(emails, person.Email)
	}
	event := models.AuditEvent{Event: "group.left", Subject: group.Name, Detail: strings.Join(emails, ", ")}
	if err = tx.Where("group_id = ? AND person_id IN ?", group.ID, ids).Delete(&models.Membership{}).Error; err == nil && in {
		event.Event, err = "group.joined", models.Insert(tx, rows...)
	}
	return errors.Join(err, tx.Reconfigured(event))
}
