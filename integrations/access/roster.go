package access

import (
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// Standing is how one person stands with one integration.
type Standing struct {
	Mood Mood
	Text locales.Text
}

// Standing sums up a reach. Keeps is set if the person has an account of their own, used or not.
func (r Reach) Standing(of *models.Integration, person models.ID, keeps bool) Standing {
	switch account, obstacle := r.Pick(of); {
	case !r.Sees() && keeps:
		return Standing{Unused, locales.T("standing.no_longer_shared")}
	case !r.Sees():
		return Standing{Unused, locales.T("standing.no_access")}
	case r.Unaccepted(of, person):
		return Standing{Unused, locales.T("standing.unaccepted")}
	case !of.Connection.NeedsAccount():
		return Standing{Well, locales.T("standing.ready")}
	case obstacle.Need == models.NeedConfirmation:
		return Standing{Unwell, locales.T("standing.awaiting_confirmation")}
	case obstacle.Need == models.NeedChoice:
		return Standing{Unwell, locales.T("standing.must_choose")}
	case account.Account == nil && r.Assigned:
		return Standing{Unwell, locales.T("standing.assigned")}
	case account.Account == nil:
		return Standing{Unused, locales.T("standing.no_account")}
	case !obstacle.IsZero():
		return Standing{Unwell, locales.T("assignments.state.broken")}
	case account.Health.Fault != "":
		return Standing{Unwell, locales.T("standing.check_failed")}
	case account.Owner == nil:
		return Standing{Well, locales.T("standing.via_company")}
	case account.OwnerID != person:
		return Standing{Well, locales.T("standing.via_colleague", "Name", account.Owner.Called())}
	}
	return Standing{Well, locales.T("access.condition.connected")}
}

// Seat is one person on an integration's list.
type Seat struct {
	Person *models.Person
	Reach
	Standing
	// Share is nil unless the integration itself is shared with them by name.
	Share *models.Share
	// Keeps is set if they have an account of their own.
	Keeps bool
}

// Block is a group, or everyone, on an integration's list.
type Block struct {
	Audience
	// Share is nil if they reach it only through an account.
	Share              *models.Share
	Members, Connected int
}

// Roster reads who reaches an integration.
type Roster struct {
	Scope  models.Scope
	Viewer models.Actor
	Of     *models.Integration
}

func (r Roster) audiences(condition string) *gorm.DB {
	return r.Scope.Where("integration_id = ? AND "+condition, r.Of.ID).Model(&models.Share{}).Select("audience")
}

// named is the condition for the people who have a row of their own. It may be asked of one group's members only.
func (r Roster) named(within models.ID) clause.Expr {
	shared := r.audiences("account_id = ''")
	grouped := r.Scope.Where("group_id IN (?)", shared).Model(&models.Membership{}).Select("person_id")
	owners := r.Scope.Where("integration_id = ? AND (? NOT IN (?) OR owner_id IN (?)) AND owner_id NOT IN (?)", r.Of.ID, models.Everyone, shared, people.Guests(r.Scope), grouped)
	if within != "" { // a share with the group leaves no such owner in it, so the database need not look
		owners = owners.Where("? NOT IN (?)", within, shared)
	}
	return gorm.Expr("id IN ? OR id IN (?) OR id IN (?)", []models.ID{r.Of.OwnerID, r.Viewer.Person.ID}, r.audiences("1 = 1"), owners.Model(&models.Account{}).Select("owner_id"))
}

// Seats returns a page of the people who have a row of their own or, given a
// group, of its other members. Somebody who is no editor gets the owner and themselves.
func (r Roster) Seats(group models.ID, page models.Paging) (seats []Seat, more bool, err error) {
	first := models.OrderBy(gorm.Expr("id <> ?, id <> ?, email", r.Of.OwnerID, r.Viewer.Person.ID))
	query := r.Scope.Where("?", r.named("")).Clauses(first)
	if !r.Of.EditableBy(r.Viewer) {
		query = r.Scope.Where("id IN ?", []models.ID{r.Of.OwnerID, r.Viewer.Person.ID}).Clauses(first)
	} else if group != "" {
		query = people.Members(r.Scope, group).Where("active AND NOT (?)", r.named(group)).Order("email")
	}
	persons, more, err := models.Page[models.Person](people.Matching(query, page.Search).Select("id"), page)
	if len(persons) == 0 {
		return nil, false, err
	}
	var ids []models.ID
	for _, person := range persons {
		ids = append(ids, person.ID)
	}
	s, err := surveyOne(r.Scope, r.Of, ids)
	if err != nil {
		return nil, false, err
	}
	for _, id := range ids {
		seat := Seat{Person: s.members[id].Person, Reach: s.reaches(id)[r.Of.ID]}
		seat.Keeps = slices.ContainsFunc(s.accounts, func(a *models.Account) bool { return a.OwnerID == id })
		seat.Standing = seat.Reach.Standing(r.Of, id, seat.Keeps)
		if at := slices.IndexFunc(s.byAudience[id], func(share *models.Share) bool { return share.AccountID == "" }); at >= 0 {
			seat.Share = s.byAudience[id][at]
		}
		seats = append(seats, seat)
	}
	return seats, more, nil
}

// Connected returns the people who have a working account of their own. They are for editors.
func (r Roster) Connected() (models.IDSet, error) {
	if !r.Of.EditableBy(r.Viewer) {
		return nil, nil
	}
	return models.IDs(accounts.Working(r.Scope, r.Of), "owner_id")
}

// SharedWith returns the audiences of the integration itself.
func (r Roster) SharedWith() (models.IDSet, error) {
	return models.IDs(r.audiences("account_id = ''"), "audience")
}

// Blocks returns the groups that reach the integration, everyone first. They are for editors.
func (r Roster) Blocks(connected models.IDSet) (blocks []Block, err error) {
	if !r.Of.EditableBy(r.Viewer) {
		return nil, nil
	}
	groups, err1 := models.List[models.Group](r.Scope.Where("id IN (?)", r.audiences("1 = 1")).Order("name"))
	shares, err2 := models.List[models.Share](r.Scope.Where("integration_id = ? AND (audience = ? OR audience IN (?))", r.Of.ID, models.Everyone, r.Scope.All().Model(&models.Group{}).Select("id")))
	audiences, ids := []Audience{{models.Everyone, string(models.Everyone)}}, []models.ID{}
	for _, group := range groups {
		audiences = append(audiences, Audience{group.ID, GroupPrefix + group.Name})
	}
	for _, audience := range audiences {
		block, reached := Block{Audience: audience}, false
		for _, share := range shares {
			if reached = reached || share.Audience == audience.ID; share.Audience == audience.ID && share.AccountID == "" {
				block.Share = share
			}
		}
		if reached {
			blocks, ids = append(blocks, block), append(ids, audience.ID)
		}
	}
	members, err3 := people.ActiveIn(r.Scope, ids)
	for at := range blocks {
		blocks[at].Members, blocks[at].Connected = len(members[blocks[at].ID]), connected.Shared(members[blocks[at].ID])
	}
	return blocks, errors.Join(err1, err2, err3)
}

// AnyNamed reports whether anybody has a row of their own, besides the owner and the viewer.
func (r Roster) AnyNamed() (bool, error) {
	one, err := models.Optional[models.Person](r.Scope.Where("?", r.named("")).Select("id").Where("id <> ? AND (id <> ? OR id IN (?))", r.Of.OwnerID, r.Viewer.Person.ID, r.audiences("1 = 1")))
	return one != nil, err
}

// Company returns the company's accounts, and those of them that are shared with nobody. They are for editors.
func (r Roster) Company() (all, unshared []accounts.Held, err error) {
	var shared []models.ID
	rows, err1 := models.List[models.Account](r.Scope.Where("integration_id = ? AND owner_id = '' AND ?", r.Of.ID, r.Of.EditableBy(r.Viewer)).Order("id"))
	err2 := r.Scope.Where("integration_id = ? AND account_id <> ''", r.Of.ID).Model(&models.Share{}).Distinct().Pluck("account_id", &shared).Error
	for _, account := range rows {
		if all = append(all, accounts.Held{Account: account, Of: r.Of}); !slices.Contains(shared, account.ID) {
			unshared = append(unshared, all[len(all)-1])
		}
	}
	return all, unshared, errors.Join(err1, err2)
}

// Loss says who loses what if the integration is deleted.
func (r Roster) Loss() (effects []locales.Text, err error) {
	const mostNames = 12
	blocks, err1 := r.Blocks(nil)
	seats, _, err2 := r.Seats("", models.Paging{})
	count, err3 := accounts.Count(r.Scope, r.Of)
	var names []string
	for _, block := range blocks {
		names = append(names, block.Name)
	}
	for _, seat := range seats {
		names = append(names, seat.Person.Called())
	}
	if len(names) > mostNames {
		names = append(names[:mostNames], "…")
	}
	effects = []locales.Text{locales.T("editor.delete_who", "Names", strings.Join(names, ", "))}
	if count > 0 {
		effects = append(effects, locales.T("editor.delete_accounts", "Count", count))
	}
	return effects, errors.Join(err1, err2, err3)
}
