package console

import (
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
	calls, more := models.Cut(own.Calls, r.Paging())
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
	return r.render(r.T("nav.waiting"), func() templ.Component { return waitingPage(r, drawn, more, own.Sources) })
}

func decide(r *request) error {
	verdict, said := models.Declined, locales.T("card.state.rejected")
	if r.value("action") == string(message.Confirm) {
		verdict, said = models.Confirmed, locales.T("waiting.confirmed")
	}
	r.say(ui.Good, said)
	return r.Gate.Decide(r.ctx, r.actor, models.ID(r.value("id")), verdict)
}
