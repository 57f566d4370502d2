// Package lobby is what a person meets outside a conversation: what waits for
// them, their home page, a welcome and suggested questions.
package lobby

import (
	"errors"
	"slices"

	"errand/approvals"
	"errand/integrations/access"
	"errand/integrations/prompts"
	"errand/models"
)

// Own is all that waits for one person, wherever they were asked.
type Own struct {
	Calls     []*models.Call
	Questions []*models.Question
	// Petitions are other people's calls that they have been asked to approve.
	Petitions []approvals.Petition
	// Sources need an account of theirs: one that is assigned, asked for or broken.
	Sources []*access.Source
}

// Count adds them up.
func (o Own) Count() int { return len(o.Calls) + len(o.Questions) + len(o.Petitions) + len(o.Sources) }

// Cards returns one call for each card.
func (o Own) Cards() []*models.Call {
	return slices.CompactFunc(slices.Clone(o.Calls), func(a, b *models.Call) bool { return a.CardID != "" && a.CardID == b.CardID })
}

// GatherOwn reads what waits for a view's person.
func GatherOwn(scope models.Scope, view *access.View) (Own, error) {
	calls, err1 := approvals.WaitingFor(scope, view.Person.ID)
	asked, err2 := prompts.OpenFor(scope, view.Person.ID)
	questions, err3 := approvals.OpenQuestions(scope, view.Person.ID)
	petitions, err4 := approvals.PetitionsFor(scope, view.Person.ID)
	person := models.Actor{Person: view.Person}
	return Own{calls, questions, petitions, slices.DeleteFunc(view.Seen(), func(s *access.Source) bool {
		owns := slices.ContainsFunc(s.Accounts, func(u access.Usable) bool { return u.OwnerID == view.Person.ID })
		broken := slices.ContainsFunc(s.Accounts, func(u access.Usable) bool { return !u.Trouble().IsZero() && u.KeptBy(person, u.Of) })
		return !broken && (owns || !s.Assigned || !s.TakesSignIns()) && (s.Obstacle.IsZero() || !slices.Contains(asked, s.ID))
	})}, errors.Join(err1, err2, err3, err4)
}
