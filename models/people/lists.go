package people

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Inactive is a query for the ids of deactivated people. They are few, so leaving them out is quicker than looking everyone up.
func Inactive(scope models.Scope) *gorm.DB {
	return scope.Where("NOT active").Model(&models.Person{}).Select("id")
}

// Guests is a query for the ids of those whom everyone leaves out.
func Guests(scope models.Scope) *gorm.DB {
	return scope.Where("guest").Model(&models.Person{}).Select("id")
}

func activeMemberships(scope models.Scope, groups []models.ID) *gorm.DB {
	return scope.Where("group_id IN ? AND person_id NOT IN (?)", groups, Inactive(scope)).Model(&models.Membership{})
}

// Headcounts counts the active people in some groups.
func Headcounts(scope models.Scope, groups []models.ID) (map[models.ID]int, error) {
	return models.Counts(activeMemberships(scope, groups).Select("group_id, COUNT(*)").Group("group_id"))
}

// ActiveIn returns the active people in some groups, and in everyone if that is among them.
func ActiveIn(scope models.Scope, audiences []models.ID) (map[models.ID]models.IDSet, error) {
	members, err := models.IDsBy(activeMemberships(scope, audiences), "group_id", "person_id")
	if err == nil && slices.Contains(audiences, models.Everyone) {
		members[models.Everyone], err = models.IDs(Members(scope, models.Everyone).Where("active"), "id")
	}
	return members, err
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
func MemberIDs(scope models.Scope, group models.ID, claimed bool) (models.IDSet, error) {
	return models.IDs(scope.Where("group_id = ? AND (claimed OR NOT ?)", group, claimed).Model(&models.Membership{}), "person_id")
}

// IdentitiesOf returns the ids by which a person is known.
func IdentitiesOf(scope models.Scope, person models.ID) ([]*models.Identity, error) {
	return models.List[models.Identity](scope.Where("person_id = ?", person).Order("id"))
}

// Names lists the first of some people.
func Names(persons []*models.Person, most int) string {
	var names []string
	for _, person := range persons[:min(len(persons), most)] {
		names = append(names, fmt.Sprintf("%.60s", person.Called()))
	}
	if len(persons) > most {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
