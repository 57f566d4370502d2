package access

import (
	"slices"

	"errand/integrations/accounts"
	"errand/models"
	"errand/models/people"
)

// survey works out what one person reaches. It reads each row that it needs once.
type survey struct {
	scope models.Scope
	now   models.Time
	// until is when the first of the person's shares ends, or 0.
	until models.Time

	members map[models.ID]member
	shares  map[models.ID]*models.Share
}

type member struct {
	*models.Person
	audiences []models.ID
}

func newSurvey(scope models.Scope, now models.Time) *survey {
	return &survey{scope: scope, now: now, members: map[models.ID]member{}, shares: map[models.ID]*models.Share{}}
}

// ReachOf returns what ties a person to one integration, past every cache.
func ReachOf(scope models.Scope, of *models.Integration, person models.ID) (Reach, error) {
	reaches, err := newSurvey(scope, models.Now()).reaches(person, map[models.ID]*models.Integration{of.ID: of})
	return reaches[of.ID], err
}

func (s *survey) member(id models.ID) (m member, err error) {
	if m, known := s.members[id]; known {
		return m, nil
	}
	if m.Person, err = models.Get[models.Person](s.scope, id); err != nil {
		return m, err
	}
	m.audiences, err = people.Audiences(s.scope, m.Person)
	s.members[id] = m
	return m, err
}

func (s *survey) reaches(id models.ID, integrations map[models.ID]*models.Integration) (map[models.ID]Reach, error) {
	person, err := s.member(id)
	if err != nil || !person.Active {
		return nil, err
	}
	shares, err := models.List[models.Share](s.scope.Where("audience IN ?", person.audiences))
	if err != nil {
		return nil, err
	}
	reaches, grants := map[models.ID]Reach{}, map[models.ID][]Grant{}
	for _, of := range integrations {
		if of.EditableBy(models.Actor{Person: person.Person}) {
			reaches[of.ID] = Reach{MayConnect: true}
		}
	}
	var lent []models.ID
	for _, share := range shares {
		if share.AccountID == "" {
			reaches[share.IntegrationID] = Reach{MayConnect: true}
		} else if grant, err := s.grant(share); err != nil {
			return nil, err
		} else if grant != nil {
			grants[share.AccountID], lent = append(grants[share.AccountID], grant), append(lent, share.AccountID)
		}
	}
	rows, err := s.accounts(id, lent)
	if err != nil {
		return nil, err
	}
	for _, account := range rows {
		reach, usable := reaches[account.IntegrationID], Usable{Held: accounts.Held{Account: account, Of: integrations[account.IntegrationID]}}
		alive := usable.Of != nil
		if account.OwnerID == id {
			usable.Owner, alive = person.Person, alive && reach.MayConnect
		} else if usable.Grants = grants[account.ID]; alive && account.OwnerID != "" {
			if usable.Owner, alive, err = s.lender(usable.Held); err != nil {
				return nil, err
			}
		}
		if alive {
			reach.Accounts = append(reach.Accounts, usable)
			order(id, reach.Accounts)
			reaches[account.IntegrationID] = reach
		}
	}
	choices, err := models.List[models.Choice](s.scope.Where("person_id = ?", id))
	for _, choice := range choices {
		if reach, sees := reaches[choice.IntegrationID]; sees {
			reach.Chosen = choice.AccountID
			reaches[choice.IntegrationID] = reach
		}
	}
	return reaches, err
}

func (s *survey) accounts(owner models.ID, lent []models.ID) ([]*models.Account, error) {
	own, err := models.List[models.Account](s.scope.Where("owner_id = ?", owner))
	if err != nil || len(lent) == 0 {
		return own, err
	}
	others, err := models.List[models.Account](s.scope.Where("id IN ? AND owner_id <> ?", lent, owner))
	return append(own, others...), err
}

// lender returns an account's owner, and whether they may still use it themselves.
func (s *survey) lender(h accounts.Held) (*models.Person, bool, error) {
	owner, err := s.member(h.OwnerID)
	if err != nil {
		return nil, false, err
	}
	may, err := accounts.MayConnect(s.scope, h.Of, owner.Person)
	return owner.Person, may, err
}

// grant follows a share back to its account's keeper. It returns nil if a link has ended.
func (s *survey) grant(share *models.Share) (grant Grant, err error) {
	for {
		if ends := share.Terms.EndsAt; ends != 0 && ends <= s.now {
			return nil, nil
		} else if ends != 0 && (s.until == 0 || ends < s.until) {
			s.until = ends
		}
		if grant = append(grant, share); share.SourceID == "" {
			return grant, nil
		}
		grantor, err := s.member(share.GrantorID)
		if err != nil {
			return nil, err
		}
		source, known := s.shares[share.SourceID]
		if !known {
			if source, err = models.Optional[models.Share](s.scope.Where("id = ?", share.SourceID)); err != nil {
				return nil, err
			}
			s.shares[share.SourceID] = source
		}
		if source == nil || !source.Terms.PassOn || !grantor.Active || !slices.Contains(grantor.audiences, source.Audience) {
			return nil, nil
		}
		share = source
	}
}
