// Package cards draws calls as messages. One function draws a card for its
// first post and for every update.
package cards

import (
	"strings"

	"errand/approvals"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
)

// Card draws a call as it stands. It reads who decided, and the reader's settings.
func Card(scope models.Scope, reader *access.View, call *models.Call) (message.Message, error) {
	fields, cut := fit(Fields(call))
	return draw(scope, reader, call, fields, cut)
}

// Whole draws a call's card for a page, which has room for all arguments.
func Whole(scope models.Scope, reader *access.View, call *models.Call) (message.Message, error) {
	if calls, err := approvals.OnCard(scope, call); err != nil {
		return message.Message{}, err
	} else if len(calls) > 1 {
		return drawShared(scope, reader, calls, true)
	}
	return draw(scope, reader, call, Fields(call), 0)
}

func draw(scope models.Scope, reader *access.View, call *models.Call, fields []message.Field, cut int) (message.Message, error) {
	lang := reader.Lang()
	card := message.Message{Title: call.Shown.Tool, Facts: facts(call, lang), Fields: fields}
	if len(fields) == 0 {
		card.Status = append(card.Status, message.Status{Text: lang.T("card.no_arguments")})
	}
	if cut > 0 {
		card.Status = append(card.Status, message.Status{Tone: message.Warning, Text: lang.T("card.cut", "Count", cut)})
	}
	if call.Edits > 0 {
		card.Status = append(card.Status, message.Status{Text: lang.T("card.edited")})
	}
	if call.State == models.Waiting {
		if call.Shown.Token != "" {
			card.Status = append(card.Status, message.Status{Tone: message.Warning, Text: lang.T("card.by_token", "Name", call.Shown.Token)})
		}
		if !call.Shown.Caution.IsZero() {
			card.Status = append(card.Status, message.Status{Tone: message.Warning, Text: call.Shown.Caution.In(lang)})
		}
		card.Footer = lang.T("card.waiting", "Time", reader.Clock(call.ExpiresAt))
		ref := string(approvals.RefOf(call))
		card.Buttons = []message.Button{
			{Action: message.Confirm, ID: ref, Label: lang.T("card.confirm"), Tone: message.Good},
			{Action: message.Edit, ID: ref, Label: lang.T("card.edit")},
			{Action: message.Reject, ID: ref, Label: lang.T("card.reject"), Tone: message.Bad},
		}
	} else {
		decided, err := decisions(scope, reader, call)
		if err != nil {
			return card, err
		}
		card.Status = append(card.Status, Standing(approvals.OutcomeOf(call), lang))
		card.Footer = decided
	}
	if cut > 0 {
		card.Buttons = append(card.Buttons, message.Button{Action: message.ShowAll, ID: string(call.ID), Label: lang.T("card.show_all")})
	}
	return card, nil
}

// Everything shows a call's arguments uncut.
func Everything(call *models.Call, lang locales.Lang) message.Message {
	return message.Message{Title: lang.T("card.all_of", "Tool", call.Shown.Tool), Facts: facts(call, lang), Fields: Fields(call)}
}

// facts gives the handle too, as a title is only the source's word.
func facts(call *models.Call, lang locales.Lang) []message.Field {
	return []message.Field{
		{Label: lang.T("card.integration"), Value: call.Shown.Integration},
		{Label: lang.T("card.account"), Value: call.Shown.Account.In(lang)},
		{Label: lang.T("card.tool"), Value: call.Tool},
	}
}

func decisions(scope models.Scope, reader *access.View, call *models.Call) (string, error) {
	rows, err := models.List[models.Decision](scope.Where("call_id = ?", call.ID).Order("created_at"))
	if err != nil {
		return "", err
	}
	var lines []string
	for _, decision := range rows {
		person, err := models.Get[models.Person](scope, decision.PersonID)
		if err != nil {
			return "", err
		}
		lines = append(lines, reader.Lang().T("card.verdict."+string(decision.Verdict), "Name", person.Called(), "Time", reader.Clock(decision.CreatedAt)))
	}
	return strings.Join(lines, " "), nil
}

// Standing says in one line how a call stands.
func Standing(outcome approvals.Outcome, lang locales.Lang) message.Status {
	const excerpt = 300
	status := message.Status{Text: outcome.Problem.In(lang)}
	switch outcome.State {
	case models.Waiting, models.Queued, models.Running:
		status.Tone = message.Pending
	case models.Done:
		status.Tone = message.Good
	case models.Unknown, models.Void:
		status.Tone = message.Warning
	case models.Failed, models.Refused:
		status.Tone = message.Bad
	}
	if outcome.NeedsAccount {
		status.Tone = message.Pending
	}
	if status.Text == "" {
		said := strings.Join(strings.Fields(shorten(outcome.Result.Text, excerpt)), " ")
		status.Text = lang.T("card.state."+string(outcome.State), "Integration", outcome.Shown.Integration, "Said", said)
	}
	return status
}
