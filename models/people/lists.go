package people

import (
	"errors"
	"maps"
	"slices"

	"gorm.io/gorm"

	"errand/models"
)

// Matching narrows a query for people by words in their name or email.
func Matching(query *gorm.DB, words string) *gorm.DB {
	return models.Containing(query, "name || ' ' || email", words)
}

// Members starts a query for the people in a group, or in everyone.
func Members(scope models.Scope, group models.ID) *gorm.DB {
	if group == models.Everyone {
		return scope.Where("NOT guest").Model(&models.Person{})
	}
	return scope.Where("id IN (?)", scope.Where("group_id = ?", group).Model(&models.Membership{}).Select("person_id")).Model(&models.Person{})
}

// Headcounts counts the active people in some audiences or, given a query for ids, those of them that it finds.
func Headcounts(scope models.Scope, audiences []models.ID, among *gorm.DB) (map[models.ID]int, error) {
	memberships := scope.Where("group_id IN ? AND person_id NOT IN (?)", audiences, scope.Where("NOT active").Model(&models.Person{}).Select("id")).Model(&models.Membership{})
	everyone := Members(scope, models.Everyone).Where("active")
	if among != nil {
		memberships, everyone = memberships.Where("person_id IN (?)", among), everyone.Where("id IN (?)", among)
	}
	counts, err := models.Counts(memberships.Select("group_id, COUNT(*)").Group("group_id"))
	if err == nil && slices.Contains(audiences, models.Everyone) {
		var count int64
		err = everyone.Count(&count).Error
		counts[models.Everyone] = int(count)
	}
	return counts, err
}

// Entry is a person in a long list.
type Entry struct {
	ID          models.ID
	Name, Email string
}

// Directory returns the active people by email, or the first of them. It reads them without reflection, as there may be many.
func Directory(scope models.Scope, words string, limit int) (all []Entry, err error) {
	rows, err := Matching(scope.Where("active"), words).Model(&models.Person{}).Select("id, name, email").Order("email").Limit(limit).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var entry Entry
		if err := rows.Scan((*string)(&entry.ID), &entry.Name, &entry.Email); err != nil {
			return nil, err
		}
		all = append(all, entry)
	}
	return all, rows.Err()
}

// AudiencesOf returns every audience that each person belongs to.
func AudiencesOf(scope models.Scope, persons []*models.Person) (map[models.ID][]models.ID, error) {
	audiences, ids := map[models.ID][]models.ID{}, make([]models.ID, len(persons))
	for at, person := range persons {
		if ids[at], audiences[person.ID] = person.ID, []models.ID{person.ID}; !person.Guest {
			audiences[person.ID] = append(audiences[person.ID], models.Everyone)
		}
	}
	memberships, err := models.List[models.Membership](scope.Where("person_id IN ?", ids).Select("person_id", "group_id"))
	for _, m := range memberships {
		audiences[m.PersonID] = append(audiences[m.PersonID], m.GroupID)
	}
	return audiences, err
}

// List returns a page of the people that a query finds, by email.
func List(query *gorm.DB, page models.Paging) ([]*models.Person, bool, error) {
	return models.Page[models.Person](Matching(query, page.Search).Order("email"), page)
}

// Groups returns all groups, by name.
func Groups(scope models.Scope) ([]*models.Group, error) {
	return models.List[models.Group](scope.All().Order("name"))
}

// GroupNames returns the names of each person's groups.
func GroupNames(scope models.Scope, persons []*models.Person) (map[models.ID][]string, error) {
	audiences, err1 := AudiencesOf(scope, persons)
	groups, err2 := models.List[models.Group](scope.Where("id IN ?", slices.Concat(slices.Collect(maps.Values(audiences))...)).Order("name"))
	names := map[models.ID][]string{}
	for _, group := range groups {
		for person, ids := range audiences {
			if slices.Contains(ids, group.ID) {
				names[person] = append(names[person], group.Name)
			}
		}
	}
	return names, errors.Join(err1, err2)
}

// MembershipsOf returns a person's memberships, by group.
func MembershipsOf(scope models.Scope, person models.ID) (map[models.ID]*models.Membership, error) {
	rows, err := models.List[models.Membership](scope.Where("person_id = ?", person))
	byGroup := map[models.ID]*models.Membership{}
	for _, row := range rows {
		byGroup[row.GroupID] = row
	}
	return byGroup, err
}

// MemberIDs returns a group's members, or only those whose sign-in claims it.
func MemberIDs(scope models.Scope, group models.ID, claimed bool) (map[models.ID]bool, error) {
	var ids []models.ID
	err := scope.Where("group_id = ? AND (claimed OR NOT ?)", group, claimed).Model(&models.Membership{}).Pluck("person_id", &ids).Error
	members := make(map[models.ID]bool, len(ids))
	for _, id := range ids {
		members[id] = true
	}
	return members, err
}

// IdentitiesOf returns the ids by which a person is known.
func IdentitiesOf(scope models.Scope, person models.ID) ([]*models.Identity, error) {
	return models.List[models.Identity](scope.Where("person_id = ?", person).Order("id"))
}
