package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/approvals"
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
	if drawn, err = r.withApprovals(drawn, own.Petitions); err != nil {
		return err
	}
	for _, question := range own.Questions {
		drawn = slices.Insert(drawn, 0, cards.Question(r.view, question))
	}
	return r.render(r.T("nav.waiting"), func() templ.Component { return waitingPage(r, drawn, more, own.Sources) })
}

// withApprovals puts what the person is to approve before their cards, and what they wait for themselves after.
func (r *request) withApprovals(drawn []message.Message, petitions []approvals.Petition) ([]message.Message, error) {
	for at, p := range petitions[:min(len(petitions), models.PageSize)] {
		card, err := cards.Petition(r.scope, r.view, p, true)
		if err != nil {
			return nil, err
		}
		drawn = slices.Insert(drawn, at, card)
	}
	asked, err := approvals.WithApprovers(r.scope, r.Viewer.ID)
	for _, call := range asked {
		call.CardID = "" // the others on its card are above, or done
		card, failure := cards.Whole(r.scope, r.view, call)
		drawn, err = append(drawn, card), cmp.Or(err, failure)
	}
	return drawn, err
}

var decided = map[message.Action]locales.Text{
	message.Confirm: locales.T("waiting.confirmed"), message.Reject: locales.T("card.state.rejected"),
	message.ConfirmAll: locales.T("waiting.confirmed"), message.RejectAll: locales.T("card.state.rejected"),
	message.Approve: locales.T("waiting.confirmed"),
	message.Accept:  locales.T("question.state.answered"), message.Decline: locales.T("question.state.declined"),
}

func decide(r *request) error {
	action := message.Action(r.value("action"))
	if decided[action].IsZero() {
		return locales.E("chat.button_gone")
	}
	r.say(ui.Good, decided[action])
	return r.Chats.Press(r.ctx, r.actor, "", message.Button{Action: action, ID: r.value("id")})
}
