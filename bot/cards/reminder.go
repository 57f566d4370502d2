package cards

import (
	"errand/bot/message"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
)

// ReasonInput names the only input of DeclineForm.
const ReasonInput = "reason"

// Reminder draws one post that asks a person to connect their assigned integrations, as they stand.
func Reminder(scope models.Scope, reader *access.View, post models.ID, publicURL string) (m message.Message, err error) {
	lang := reader.Lang()
	m.Title = lang.T("reminder.title")
	rows, err := models.List[models.Assignee](scope.Where("person_id = ? AND post_id = ?", reader.Person.ID, post).Order("id"))
	for _, row := range rows {
		item, err := reminderItem(scope, reader, row, publicURL)
		if err != nil {
			return m, err
		}
		m.Items = append(m.Items, item)
	}
	if len(m.Items) == 0 {
		m.Status = []message.Status{{Text: lang.T("reminder.outdated")}}
	}
	return m, err
}

func reminderItem(scope models.Scope, reader *access.View, row *models.Assignee, publicURL string) (item message.Item, err error) {
	of, err := models.Get[models.Integration](scope, row.IntegrationID)
	if err != nil {
		return item, err
	}
	prompt, err := models.One[models.Prompt](scope.Where("person_id = ? AND integration_id = ? AND place = ?", row.PersonID, of.ID, models.InReminder).Order("id DESC"))
	if err != nil {
		return item, err
	}
	lang := reader.Lang()
	item = message.Item{Title: of.Title, Text: of.AssignNote}
	switch {
	case prompt.State != models.PromptOpen:
		item.Status = []message.Status{ending(prompt, lang)}
		return item, nil
	case row.Declined != "":
		item.Status = []message.Status{{Text: lang.T("reminder.declined", "Name", of.Name)}}
		return item, nil
	}
	item.Buttons = connectButtons(of, prompt, lang, publicURL)
	if row.Snoozed {
		item.Status = []message.Status{{Text: lang.T("reminder.snoozed", "Time", reader.Clock(row.NotBefore))}}
	} else {
		item.Buttons = append(item.Buttons, message.Button{Action: message.RemindLater, ID: string(prompt.ID), Label: lang.T("reminder.later")})
	}
	item.Buttons = append(item.Buttons, message.Button{Action: message.NotNeeded, ID: string(prompt.ID), Label: lang.T("reminder.not_needed")})
	awaited, err := awaitsCode(scope, prompt)
	if awaited {
		item.Status = append(item.Status, message.Status{Tone: message.Pending, Text: lang.T("prompt.awaiting_code")})
	}
	return item, err
}

// DeclineForm asks why an assigned integration is not needed.
func DeclineForm(prompt models.ID, lang locales.Lang) message.Form {
	return message.Form{
		Action: message.NotNeeded, ID: string(prompt), Title: lang.T("reminder.not_needed"), Intro: lang.T("reminder.reason_intro"),
		Inputs: []message.Input{{Name: ReasonInput, Label: lang.T("reminder.reason"), Multiline: true}},
		Submit: lang.T("reminder.send"), Cancel: lang.T("prompt.cancel"),
	}
}
