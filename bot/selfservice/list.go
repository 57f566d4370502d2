package selfservice

import (
	"context"

	"errand/bot/cards"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
)

func (v Visit) list(ctx context.Context) (message.Message, error) {
	lang := v.View.Lang()
	holdings, err := access.Holdings(v.scope(ctx), v.View)
	if len(holdings) == 0 {
		return v.status("", locales.T("desk.no_accounts")), err
	}
	m := message.Message{Title: lang.T("desk.accounts"), Footer: lang.T("desk.accounts_hint")}
	for _, holding := range holdings {
		for _, h := range holding.Held {
			m.Items = append(m.Items, v.item(holding, h))
		}
		if holding.LacksOwn(v.View.Person.ID) {
			m.Items = append(m.Items, message.Item{
				Title: holding.Of.Title, Status: []message.Status{{Text: lang.T("desk.none_of_your_own")}},
				Buttons: []message.Button{{Action: message.AddAccount, ID: string(holding.Of.ID), Label: lang.T("prompt.connect"), Command: "connect " + holding.Of.Name}},
			})
		}
	}
	return m, nil
}

var tones = map[access.Mood]message.Tone{access.Well: message.Good, access.Unwell: message.Warning}

func (v Visit) item(holding access.Holding, h accounts.Held) message.Item {
	lang := v.View.Lang()
	mood, text := holding.Condition(h)
	item := message.Item{
		Title: h.Of.Title + " · " + h.For(v.View.Person.ID).In(lang), Text: h.Handle(),
		Status:  []message.Status{{Tone: tones[mood], Text: text.In(lang)}},
		Buttons: []message.Button{{Action: message.TestAccount, ID: string(h.ID), Label: lang.T("desk.test")}},
	}
	if holding.MayChoose(h) {
		item.Buttons = append(item.Buttons, cards.UseButton(h, lang))
	}
	if holding.MayRenew(v.Actor, h) {
		renew := message.Button{Action: message.RenewAccount, ID: string(h.ID), Label: h.Renewal().In(lang)}
		if mood == access.Unwell {
			renew.Tone, renew.Command = message.Good, "account "+h.Handle()+" renew"
		}
		item.Buttons = append(item.Buttons, renew)
	}
	return item
}
