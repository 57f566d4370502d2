package console

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/bot/cards"
	"errand/bot/lobby"
	"errand/bot/message"
	"errand/locales"
	"errand/models"
)

func showWaiting(r *request) error {
	own, err := lobby.GatherOwn(r.scope, r.view)
	calls, more := models.Cut(own.Cards(), r.Paging())
	drawn := make([]message.Message, len(calls))
	for at, call := range calls {
		if err == nil {
			drawn[at], err = cards.Whole(r.scope, r.view, call)
			place, _, _ := strings.Cut(call.Surface, "/")
			drawn[at].Facts = append(drawn[at].Facts, message.Field{Label: r.T("waiting.asked"), Value: r.Ago(call.CreatedAt) + " · " + r.T("waiting.place."+place)})
		}
	}
	if err != nil {
		return err
	}
	for _, question := range own.Questions {
		drawn = slices.Insert(drawn, 0, cards.Question(r.view, question))
	}
	return r.render(r.T("nav.waiting"), func() templ.Component { return waitingPage(r, drawn, more, own.Sources) })
}

var decided = map[message.Action]locales.Text{
	message.Confirm: locales.T("waiting.confirmed"), message.Reject: locales.T("card.state.rejected"),
	message.ConfirmAll: locales.T("waiting.confirmed"), message.RejectAll: locales.T("card.state.rejected"),
	message.Accept: locales.T("question.state.answered"), message.Decline: locales.T("question.state.declined"),
}

func decide(r *request) error {
	action := message.Action(r.value("action"))
	if decided[action].IsZero() {
		return locales.E("chat.button_gone")
	}
	r.say(ui.Good, decided[action])
	return r.Chats.Press(r.ctx, r.actor, "", message.Button{Action: action, ID: r.value("id")})
}
