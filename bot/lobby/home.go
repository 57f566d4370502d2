package lobby

import (
	"cmp"
	"errors"
	"slices"

	"errand/approvals"
	"errand/bot/cards"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/models"
)

// A home page has room for only so much. The console has the rest.
const (
	mostCards        = 4
	mostIntegrations = 15
)

// HomeID names the post that is a person's home page. There is one once they have opened it.
func HomeID(person models.ID) models.ID { return models.DeriveID("home", string(person)) }

// Touch has a person's home page drawn anew, if they have one.
func Touch(tx *models.Tx, person models.ID) error {
	page, err := models.Optional[models.Post](tx.Where("id = ?", HomeID(person)).Select("surface"))
	if page == nil {
		return err
	}
	return tx.Notify(models.Notice{Kind: models.HomeChanged, SubjectID: person, Surface: page.Surface})
}

// Home draws what waits for the person, their integrations, and what they could ask.
func (h Host) Home(scope models.Scope) (message.Message, error) {
	lang := h.View.Lang()
	if !h.View.Person.Active {
		return message.Message{Sections: []message.Message{{Status: []message.Status{{Text: h.View.Person.WhyInactive().In(lang)}}}}}, nil
	}
	own, err := GatherOwn(scope, h.View)
	if err != nil {
		return message.Message{}, err
	}
	sections, err1 := h.waiting(scope, own)
	integrations, err2 := h.integrations(scope, own)
	sections = append(sections, integrations)
	if buttons := h.suggestionButtons(); len(buttons) > 0 {
		sections = append(sections, message.Message{Title: lang.T("suggest.title"), Footer: lang.T("hometab.answers_in_chat"), Buttons: buttons})
	}
	return message.Message{Sections: append(sections, message.Message{
		Footer: lang.T("hometab.as_of", "Time", h.View.Clock(models.Now())),
		Links:  []message.Link{{Label: lang.T("hometab.all_waiting"), URL: h.PublicURL + "/waiting"}, {Label: lang.T("hometab.all_integrations"), URL: h.PublicURL + "/integrations"}},
	})}, errors.Join(err1, err2)
}

func (h Host) waiting(scope models.Scope, own Own) ([]message.Message, error) {
	lang := h.View.Lang()
	head := message.Message{Title: lang.T("nav.waiting")}
	if own.Count() == 0 {
		head.Status = []message.Status{{Text: lang.T("waiting.nothing")}}
	}
	if len(own.Sources) > 0 {
		head.Status = append(head.Status, message.Status{Tone: message.Pending, Text: lang.T("hometab.accounts", "Names", h.titles(own.Sources))})
	}
	if len(own.Calls) > 0 {
		head.Status = append(head.Status, message.Status{Tone: message.Pending, Text: lang.T("hometab.cards", "Count", len(own.Calls))})
	}
	sections := []message.Message{head}
	for _, question := range own.Questions {
		sections = append(sections, cards.Question(h.View, question))
	}
	shown := len(own.Questions)
	for _, p := range own.Petitions[:min(len(own.Petitions), max(mostCards-shown, 0))] {
		card, err := cards.Petition(scope, h.View, p, false)
		if err != nil {
			return nil, err
		}
		sections, shown = append(sections, card), shown+1
	}
	for _, call := range own.Cards() {
		if shown >= mostCards {
			break
		}
		calls, err := approvals.OnCard(scope, call)
		if err != nil {
			return nil, err
		}
		card, err := cards.Shared(scope, h.View, calls)
		if err != nil {
			return nil, err
		}
		sections, shown = append(sections, card), shown+len(calls)
	}
	return sections, nil
}

var tones = map[access.Mood]message.Tone{access.Well: message.Good, access.Unwell: message.Warning}

// integrations lists first those that wait for the person.
func (h Host) integrations(scope models.Scope, own Own) (message.Message, error) {
	lang := h.View.Lang()
	m := message.Message{Title: lang.T("hometab.integrations")}
	open, err := models.List[models.Prompt](scope.Where("person_id = ? AND state = 'open' AND place = 'card' AND NOT company AND name = ''", h.View.Person.ID).Order("id DESC"))
	sources := slices.Concat(own.Sources, slices.DeleteFunc(h.View.Seen(), func(s *access.Source) bool { return slices.Contains(own.Sources, s) }))
	for _, source := range sources[:min(len(sources), mostIntegrations)] {
		standing := source.Overall(h.View.Person.ID)
		item := message.Item{Title: source.Title, Status: []message.Status{{Tone: tones[standing.Mood], Text: standing.Text.In(lang)}}, Buttons: h.nextStep(source)}
		// Once they have asked to connect, the way on is here as well as on its card.
		if at := slices.IndexFunc(open, func(p *models.Prompt) bool { return p.IntegrationID == source.ID }); at >= 0 && !source.Obstacle.IsZero() {
			card, failure := cards.Prompt(scope, h.View, open[at], h.PublicURL)
			if err = cmp.Or(err, failure); len(card.Buttons) > 0 && open[at].Need != models.NeedConfirmation { // only the card shows the address
				item.Status, item.Buttons = append(item.Status, card.Status...), card.Buttons
			}
		}
		m.Items = append(m.Items, item)
	}
	if len(sources) == 0 {
		m.Markdown = h.nothingYet()
	} else if len(sources) > mostIntegrations {
		m.Footer = lang.T("welcome.more", "Count", len(sources)-mostIntegrations)
	}
	return m, err
}

func (h Host) nextStep(source *access.Source) []message.Button {
	lang, account := h.View.Lang(), source.Account
	switch {
	case source.Obstacle.Need == models.NeedAccount:
		return []message.Button{{Action: message.AddAccount, ID: string(source.ID), Label: lang.T("prompt.connect"), Tone: message.Good}}
	case account.Account != nil && !account.Trouble().IsZero() && account.KeptBy(models.Actor{Person: h.View.Person}, account.Of):
		return []message.Button{{Action: message.RenewAccount, ID: string(account.ID), Label: account.Renewal().In(lang), Tone: message.Good}}
	case source.Obstacle.Need == models.NeedChoice, source.Unaccepted(source.Integration, h.View.Person.ID):
		return []message.Button{{Action: message.Open, ID: string(source.ID), Label: lang.T("overview.open"), URL: h.PublicURL + "/integrations/" + string(source.ID)}}
	}
	return nil
}
