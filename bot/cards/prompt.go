package cards

import (
	"slices"

	"errand/bot/message"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/connect"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

// Prompt draws a request to connect, renew, confirm or choose an account, as it stands.
func Prompt(scope models.Scope, reader *access.View, prompt *models.Prompt, publicURL string) (card message.Message, err error) {
	of, err := models.Get[models.Integration](scope, prompt.IntegrationID)
	if err != nil {
		return card, err
	}
	lang, name := reader.Lang(), accounts.Name{Label: prompt.Name}
	if !prompt.Company {
		name.Owner = reader.Person
	}
	card.Title = prompts.Title(prompt, of).In(lang)
	if prompt.Need != models.NeedChoice {
		card.Facts = []message.Field{{Label: lang.T("card.account"), Value: name.For(prompt.PersonID).In(lang)}}
	}
	if prompt.State != models.PromptOpen {
		card.Status = []message.Status{ending(prompt, lang)}
		if connect.ProposesSharing(prompt) && reader.Person.Role == models.Admin {
			card.Buttons = []message.Button{{Action: message.ShareAccount, ID: string(prompt.AccountID), Label: lang.T("prompt.share_everyone"), Tone: message.Good}}
		}
		return card, nil
	}
	if !prompt.Cause.IsZero() {
		card.Status = []message.Status{{Tone: message.Pending, Text: prompt.Cause.In(lang)}}
	}
	if prompt.Need == models.NeedConfirmation {
		card.Facts = append(card.Facts, message.Field{Label: lang.T("prompt.new_address"), Value: prompt.Target})
		card.Status = append(card.Status, message.Status{Tone: message.Pending, Text: lang.T("prompt.confirm_hint")})
		card.Buttons = []message.Button{{
			Action: message.ConfirmAddress, ID: string(prompt.ID), Label: lang.T("prompt.confirm_address"), Tone: message.Good,
			Command: "account " + accounts.HandleOf(of, prompt.AccountID) + " confirm " + prompt.Target,
		}}
		return card, nil
	}
	source := reader.SourceByID(of.ID)
	if prompt.Need != models.NeedChoice || source != nil && source.MayConnect {
		card.Buttons, card.Footer = connectButtons(of, prompt, lang, publicURL), lang.T("prompt.footer")
	}
	if source != nil && prompt.AccountID == "" && !prompt.Company && prompt.Name == "" {
		card.Items = choices(source, reader)
	}
	awaited, err := awaitsCode(scope, prompt)
	if awaited {
		card.Status = []message.Status{{Tone: message.Pending, Text: lang.T("prompt.awaiting_code")}}
	}
	return card, err
}

func ending(prompt *models.Prompt, lang locales.Lang) message.Status {
	switch {
	case prompt.State == models.PromptReplaced:
		return message.Status{Text: lang.T("prompt.replaced")}
	case slices.Contains([]string{"accounts.gone", "accounts.handed_over", "accounts.card_outdated", "assignments.ended"}, prompt.Result.ID):
		return message.Status{Text: prompt.Result.In(lang)}
	}
	return message.Status{Tone: message.Good, Text: prompt.Result.In(lang)}
}

func awaitsCode(scope models.Scope, prompt *models.Prompt) (bool, error) {
	attempts, err := connect.Awaiting(scope, prompt.PersonID)
	return slices.ContainsFunc(attempts, func(a *models.Attempt) bool { return a.PromptID == prompt.ID }), err
}

func connectButtons(of *models.Integration, prompt *models.Prompt, lang locales.Lang, publicURL string) []message.Button {
	link := message.Button{Action: message.Connect, ID: string(prompt.ID), Label: lang.T("prompt.connect"), Tone: message.Good, URL: prompts.URL(publicURL, prompt)}
	if of.Connection.Auth.Type != models.OAuth {
		link.Label, link.Tone = lang.T("prompt.in_browser"), ""
		return []message.Button{{Action: message.EnterKey, ID: string(prompt.ID), Label: lang.T("prompt.enter_key"), Tone: message.Good}, link}
	}
	if prompt.Need == models.NeedRenewal {
		link.Label = lang.T("prompt.renew")
	}
	return []message.Button{link}
}

// choices offers the accounts that calls do not use at present.
func choices(source *access.Source, reader *access.View) (items []message.Item) {
	for _, usable := range source.Accounts {
		if len(items) < message.CardItems && (source.Account.Account == nil || usable.ID != source.Account.ID) {
			items = append(items, message.Item{Title: usable.For(reader.Person.ID).In(reader.Lang()), Buttons: []message.Button{UseButton(usable.Held, reader.Lang())}})
		}
	}
	return items
}

// UseButton makes an account the default.
func UseButton(h accounts.Held, lang locales.Lang) message.Button {
	return message.Button{Action: message.UseAccount, ID: string(h.ID), Label: lang.T("prompt.use"), Command: "account " + h.Handle() + " default"}
}

// KeyForm asks for what an invitation needs.
func KeyForm(i connect.Invitation) message.Form {
	form := message.Form{
		Action: message.EnterKey, ID: string(i.Prompt.ID), Title: i.Of.Title, Intro: i.Lang.T("prompt.key_intro", "Address", i.Prompt.Target),
		Submit: i.Lang.T("prompt.connect"), Cancel: i.Lang.T("prompt.cancel"),
	}
	for _, field := range i.Fields {
		form.Inputs = append(form.Inputs, message.Input{Name: field.Name, Label: field.Label.In(i.Lang), Secret: field.Secret})
	}
	return form
}
