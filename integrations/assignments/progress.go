package assignments

import (
	"errors"

	"gorm.io/gorm"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

// State is how far one person is.
type State string

// The states.
const (
	Connected   State = "connected"
	Broken      State = "broken"
	Declined    State = "declined"
	Snoozed     State = "snoozed"
	Unreachable State = "unreachable"
	Reminded    State = "reminded"
	Waiting     State = "waiting"
)

// Standing is one assigned person. The Assignee has no id until they are first reminded.
type Standing struct {
	*models.Assignee
	Person *models.Person
	State  State
}

// Pending reports whether the person has yet to connect, and has not said no.
func (s Standing) Pending() bool {
	return s.State != Connected && s.State != Broken && s.State != Declined
}

// Text says how far the person is.
func (s Standing) Text() locales.Text {
	if s.State == Declined {
		return locales.T("assignments.declined", "Reason", s.Declined)
	}
	return locales.T("assignments.state." + string(s.State))
}

// Progress is everyone to whom an integration is assigned, by email.
type Progress []Standing

// Text counts those who are connected.
func (p Progress) Text() locales.Text {
	connected := 0
	for _, standing := range p {
		if standing.State == Connected {
			connected++
		}
	}
	return locales.T("assignments.progress", "Connected", connected, "Total", len(p))
}

// ProgressOf lets an editor see who has connected.
func ProgressOf(scope models.Scope, actor models.Actor, of *models.Integration) (Progress, error) {
	if !of.EditableBy(actor) {
		return nil, locales.E("rule.editors_only")
	}
	return standings(scope, of)
}

// StandingsOf returns how far some people are, as far as the integration is assigned to them.
func StandingsOf(scope models.Scope, of *models.Integration, persons []models.ID) (Progress, error) {
	return standings(scope, of, persons...)
}

// Tally counts the assigned people who have connected, and all of them.
func Tally(scope models.Scope, of *models.Integration) (connected, total int64, err error) {
	err = errors.Join(assigned(scope, of).Count(&total).Error, assigned(scope, of).Where("id IN (?)", accounts.Working(scope, of).Select("owner_id")).Count(&connected).Error)
	return connected, total, err
}

// assigned finds the active people whom an assigning share names.
func assigned(scope models.Scope, of *models.Integration) *gorm.DB {
	audiences := scope.Where("integration_id = ? AND account_id = '' AND assigned", of.ID).Model(&models.Share{}).Select("audience")
	members := scope.Where("group_id IN (?)", audiences).Model(&models.Membership{}).Select("person_id")
	return scope.Where("active AND (id IN (?) OR id IN (?) OR NOT guest AND ? IN (?))", audiences, members, models.Everyone, audiences).Model(&models.Person{})
}

// standings reads everyone, or only some people.
func standings(scope models.Scope, of *models.Integration, only ...models.ID) (Progress, error) {
	narrow := func(query *gorm.DB, column string) *gorm.DB {
		if len(only) == 0 {
			return query
		}
		return query.Where(column+" IN ?", only)
	}
	persons, err := models.List[models.Person](narrow(assigned(scope, of), "id").Order("email"))
	if len(persons) == 0 {
		return nil, err
	}
	var owners, working []models.ID
	err1 := errors.Join(
		narrow(scope.Where("integration_id = ?", of.ID), "owner_id").Model(&models.Account{}).Pluck("owner_id", &owners).Error,
		narrow(accounts.Working(scope, of), "owner_id").Pluck("owner_id", &working).Error,
	)
	rows, err2 := models.List[models.Assignee](narrow(scope.Where("integration_id = ?", of.ID), "person_id"))
	states, reminded := map[models.ID]State{}, map[models.ID]*models.Assignee{}
	for _, owner := range owners {
		states[owner] = Broken
	}
	for _, owner := range working {
		states[owner] = Connected
	}
	for _, row := range rows {
		reminded[row.PersonID] = row
	}
	all := make(Progress, len(persons))
	for at, person := range persons {
		s := Standing{Assignee: reminded[person.ID], Person: person, State: states[person.ID]}
		if s.Assignee == nil {
			s.Assignee = &models.Assignee{PersonID: person.ID, IntegrationID: of.ID}
		}
		if s.State == "" {
			s.State = stateOf(s.Assignee)
		}
		all[at] = s
	}
	return all, errors.Join(err1, err2)
}

func stateOf(a *models.Assignee) State {
	switch {
	case a.Declined != "":
		return Declined
	case a.Snoozed:
		return Snoozed
	case a.Unreachable:
		return Unreachable
	case a.FirstAt != 0:
		return Reminded
	}
	return Waiting
}
