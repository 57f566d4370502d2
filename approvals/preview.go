package approvals

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/integrations/effects"
	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

// recordWait is how long a card, or an action that can be undone, waits for its record.
const recordWait = 4 * time.Second

// preview notes what a call's card will show of its effect. It reads nothing for a call that gets no card.
func (g *Gate) preview(ctx context.Context, request Request, a *attempt) error {
	effect, set := a.source.Effects[a.tool.Name]
	if own := a.call.Action && a.source.IsSuite(); !set && !own || request.Thread == "" || request.Confirmed {
		return nil
	}
	scope, trial := g.store.Read(ctx, request.Actor.Workspace), *a
	ruling, twins, err := trial.weigh(scope, request.Conversation)
	if err != nil || ruling.Runs() || slices.ContainsFunc(twins, waitsAlike(a.call)) {
		return err
	}
	if err := a.describe(scope); err != nil || effect.Before == nil {
		return err
	}
	a.call.Effect.Record, err = g.lookUp(ctx, Request{Actor: request.Actor, Read: request.Read, Direct: request.Direct}, a)
	return err
}

// describe notes all of a call's effect that needs no read, and that the record has yet to come.
func (a *attempt) describe(scope models.Scope) (err error) {
	effect, set := a.source.Effects[a.tool.Name]
	shown := &models.CardEffect{View: effect.View, Fields: effect.Fields, After: effects.After(effect, gjson.Parse(a.call.Arguments)), Undoes: a.call.Undoes(), Own: a.source.IsSuite()}
	if effect.Before != nil {
		shown.Record = &models.Record{Missing: locales.T("effects.unread")}
	}
	if effect.View != "" || shown.Own {
		shown.Zone = a.view.Zone().String()
	}
	if effect.View != "" {
		shown.Domains, err = ownDomains(scope, a.view.Person)
	}
	if a.call.Effect = shown; !set && !shown.Own && shown.Undoes == "" {
		a.call.Effect = nil
	}
	return err
}

// publicMail are domains at which anybody can have an address.
var publicMail = strings.Fields(`gmail.com googlemail.com outlook.com outlook.de hotmail.com hotmail.de live.com live.de msn.com yahoo.com yahoo.de icloud.com me.com
	aol.com proton.me protonmail.com gmx.de gmx.net gmx.com gmx.at gmx.ch web.de t-online.de freenet.de posteo.de mailbox.org mail.com fastmail.com zoho.com`)

// ownDomains are those of the caller's and the admins' addresses. Any other member may be a contractor.
func ownDomains(scope models.Scope, caller *models.Person) (domains []string, err error) {
	const most = 100
	staff, err := models.List[models.Person](scope.Where("role = ? AND active", models.Admin).Select("email", "guest").Order("email").Limit(most))
	for _, person := range append(staff, caller) {
		if domain := person.Email[strings.LastIndex(person.Email, "@")+1:]; !person.Guest && !slices.Contains(publicMail, domain) && !slices.Contains(domains, domain) {
			domains = append(domains, domain)
		}
	}
	return domains, err
}

// lookUp returns what a card shows of its record, or why it comes without.
func (g *Gate) lookUp(ctx context.Context, request Request, of *attempt) (*models.Record, error) {
	record, why, err := g.readRecord(ctx, request, of)
	if err != nil || !why.IsZero() {
		return &models.Record{Missing: locales.T("effects.no_record", "Cause", why)}, err
	}
	return effects.Compare(of.source.Effects[of.tool.Name], gjson.Parse(of.call.Arguments), record), nil
}

// readRecord makes the read that an action's effect names, as the same person on the same account. The
// request says who asks, and after reading what. It never leads to a card or a prompt of its own.
func (g *Gate) readRecord(ctx context.Context, request Request, of *attempt) (record gjson.Result, why locales.Text, err error) {
	read := of.source.Effects[of.tool.Name].Before
	request.ID, request.Tool, request.Turn = models.NewID(), access.Handle(of.source.Name, read.Tool), of.call.Shown.Turn
	if request.Arguments, err = effects.Fill(read.Arguments, effects.Values{Arguments: gjson.Parse(of.call.Arguments)}); err != nil {
		return record, locales.Of(err), nil
	}
	a, why := g.admit(of.view, request)
	a.call.Shown.Maker, a.call.Shown.Sources, a.hindered = models.ByCard, of.call.Shown.Sources, false
	if why.IsZero() && (a.call.Action || !policy.Rule(a.facts).Runs()) {
		why = locales.T("effects.needs_card", "Tool", a.call.Shown.Tool)
	}
	if !why.IsZero() {
		a.call.State, a.call.Problem = models.Refused, why
		_, err = g.conclude(ctx, request, a, "call.refused")
		return record, why, err
	}
	bounded, cancel := context.WithTimeout(ctx, recordWait)
	defer cancel()
	result := g.send(bounded, request.Actor, &a)
	if a.hindered = false; a.call.State != models.Done && bounded.Err() != nil && ctx.Err() == nil {
		a.call.Problem = locales.T("effects.too_slow", "Integration", of.source.Title, "Seconds", int(recordWait.Seconds()))
	}
	if _, err := g.conclude(context.WithoutCancel(ctx), request, a, "call.finished"); err != nil || !a.call.Problem.IsZero() {
		return record, a.call.Problem, err
	}
	if record = effects.RecordIn(read, result.Text); result.IsError || record.Type == gjson.Null {
		return gjson.Result{}, locales.T("effects.answered", "Integration", of.source.Title, "Said", cmp.Or(kind.Excerpt(result.Text), "–")), nil
	}
	return record, why, nil
}

// refresh reads a waiting card's record, and has the card drawn again. It does not hold up
// the click or the form behind it, for which a chat app waits only three seconds.
func (g *Gate) refresh(actor models.Actor, a attempt) {
	if a.call.Effect == nil || a.call.Effect.Record == nil {
		return
	}
	request := Request{Actor: actor, Direct: a.call.Direct}
	if a.call.Shown.Sources != "" { // what the person left as it was is still the model's
		request.Read = Exposure{Messages: true}
	}
	g.work.Go(func(ctx context.Context) {
		record, err := g.lookUp(ctx, request, &a)
		if err == nil {
			err = g.change(ctx, actor.Workspace, a.call.ID, func(tx *models.Tx, call *models.Call) error {
				if call.Edits != a.call.Edits || !call.State.Parked() || call.Effect == nil {
					return nil
				}
				call.Effect.Record = record
				return errors.Join(models.Save(tx, call, "effect"), notify(tx, models.CallChanged, call))
			})
		}
		if err != nil {
			slog.Warn("read a card's record", "call", a.call.ID, "error", err)
		}
	})
}

// movedZone reports whether a meeting's local times would now mean others than its card showed.
func (a *attempt) movedZone() bool {
	shown := a.call.Effect
	return shown != nil && shown.View == models.AsMeeting && shown.Zone != a.view.Zone().String()
}
