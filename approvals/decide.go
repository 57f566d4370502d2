package approvals

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
	"errand/models/tokens"
)

// ErrNotOpen means that a card has been decided already, or has expired.
var ErrNotOpen = locales.E("gate.not_open")

// Decide takes a person's answer to their card. A confirmed call starts, or is queued, before
// Decide returns, and its end arrives as a notice. Of many answers at once, on
// any processes, one counts. A readable error is for the actor alone.
func (g *Gate) Decide(ctx context.Context, actor models.Actor, ref Ref, verdict models.Verdict) error {
	if actor.Token != "" {
		return tokens.ErrNotByToken
	}
	id := ref.ID()
	call, err := g.Own(ctx, actor, id)
	if err != nil {
		return err
	}
	if call.State != models.Waiting {
		return notOpen(call.State)
	}
	view, err := g.directory.View(ctx, actor.Workspace, call.PersonID)
	if err != nil {
		return err
	}
	a := attempt{person: view.Person}
	a.source, a.tool = view.Tool(call.Tool)
	late := false
	err = g.store.Write(ctx, actor, func(tx *models.Tx) (err error) {
		if a.call, err = models.Lock[models.Call](tx, id); err != nil {
			return err
		}
		if a.call.State != models.Waiting {
			return notOpen(a.call.State)
		}
		if late = a.call.ExpiresAt <= tx.Now; late {
			return expire(tx, a.call)
		}
		if verdict == models.Confirmed && RefOf(a.call) != ref {
			return errEdited
		}
		return decide(tx, a, verdict)
	})
	switch {
	case err != nil:
		return err
	case late:
		return notOpen(models.Expired)
	case a.call.State == models.Queued:
		g.advance(ctx, a.call)
	case a.call.State == models.Running:
		g.work.Go(func(ctx context.Context) { _ = g.run(ctx, actor, a) }) // run logs what it cannot store
	}
	return nil
}

// Own returns a call if it is the actor's, and else audits the attempt.
func (g *Gate) Own(ctx context.Context, actor models.Actor, id models.ID) (*models.Call, error) {
	scope := g.store.Read(ctx, actor.Workspace)
	call, err := models.Get[models.Call](scope, id)
	if errors.Is(err, models.ErrNotFound) {
		return nil, ErrNotOpen
	}
	if err != nil || actor.Is(call.PersonID) {
		return call, err
	}
	asker, err := models.Get[models.Person](scope, call.PersonID)
	if err != nil {
		return nil, err
	}
	err = g.store.Write(ctx, actor, func(tx *models.Tx) error {
		return tx.Audit(models.AuditEvent{Event: "call.click_refused", Subject: call.Shown.AuditIntegration, IntegrationID: call.IntegrationID, CallID: id, Tool: call.Tool, Outcome: string(models.Refused)})
	})
	if err != nil {
		return nil, err
	}
	return nil, locales.E("gate.not_yours", "Name", asker.Called())
}

func decide(tx *models.Tx, a attempt, verdict models.Verdict) error {
	call := a.call
	call.Announce = true
	if verdict != models.Confirmed {
		if err := models.Insert(tx, decision(tx, call, verdict)); err != nil {
			return err
		}
		return end(tx, call, "call.rejected", models.Rejected, locales.Text{})
	}
	if call.BatchID != "" {
		return enqueue(tx, call)
	}
	if why := voided(call, a.source, a.tool); !why.IsZero() {
		return end(tx, call, "call.voided", models.Void, why)
	}
	call.State = models.Running
	if err := recordDecision(tx, call, verdict); err != nil {
		return err
	}
	return start(tx, call)
}

// start claims a confirmed call.
func start(tx *models.Tx, call *models.Call) error {
	call.State = models.Running
	call.Take(tx)
	if err := models.Save(tx, call, "state", "announce", "epoch", "lease_until"); err != nil {
		return err
	}
	if err := notify(tx, models.CallChanged, call); err != nil {
		return err
	}
	return record(tx, "call.started", call)
}

// voided says why a card no longer stands for what it showed.
func voided(call *models.Call, source *access.Source, tool *access.Tool) locales.Text {
	switch {
	case tool == nil || Rule(source, tool).Effect == policy.Refuse:
		return locales.T("gate.void_withdrawn")
	case !source.ObstacleTo(tool).IsZero() || binding(source, tool) != call.Binding:
		return locales.T("gate.void_changed")
	}
	return locales.Text{}
}

func decision(tx *models.Tx, call *models.Call, verdict models.Verdict) *models.Decision {
	return &models.Decision{CallID: call.ID, PersonID: tx.Actor.Person.ID, Verdict: verdict, Via: tx.Actor.Via}
}

func recordDecision(tx *models.Tx, call *models.Call, verdict models.Verdict) error {
	if err := models.Insert(tx, decision(tx, call, verdict)); err != nil {
		return err
	}
	return record(tx, "call."+string(verdict), call)
}

// Withdraw voids a thread's open cards, and forgets its calls' results and questions. It reports false while one runs.
func Withdraw(tx *models.Tx, thread models.ID) (bool, error) {
	open, err := models.List[models.Call](tx.Locking("thread_id = ? AND state IN ?", thread, []models.CallState{models.Waiting, models.Queued, models.Running}))
	if err != nil || slices.ContainsFunc(open, func(call *models.Call) bool { return call.State != models.Waiting }) {
		return false, err
	}
	for _, call := range open {
		call.Announce = false
		err = cmp.Or(err, end(tx, call, "call.voided", models.Void, locales.T("gate.void_deleted")))
	}
	return true, cmp.Or(err, tx.Where("thread_id = ?", thread).Model(&models.Call{}).UpdateColumn("result", "").Error, tx.Where("thread_id = ?", thread).Delete(&models.Question{}).Error)
}

// Forfeit voids the card of somebody who has been deactivated, if it is still open.
func Forfeit(tx *models.Tx, id models.ID) error {
	return changeIn(tx, id, func(tx *models.Tx, call *models.Call) error {
		if call.State != models.Waiting {
			return nil
		}
		return end(tx, call, "call.voided", models.Void, locales.T("gate.void_deactivated"))
	})
}

// WaitingFor returns the calls whose cards a person has yet to answer: the newest first,
// but those of one step in the order asked.
func WaitingFor(scope models.Scope, person models.ID) ([]*models.Call, error) {
	const most = 500
	calls, err := models.List[models.Call](scope.Where("person_id = ? AND state = 'waiting' AND expires_at > ?", person, models.Now()).Order("created_at DESC").Limit(most))
	rank := map[models.ID]int{}
	for at, call := range calls {
		rank[cmp.Or(call.BatchID, call.ID)] = at
	}
	slices.SortFunc(calls, func(a, b *models.Call) int {
		return cmp.Or(rank[cmp.Or(a.BatchID, a.ID)]-rank[cmp.Or(b.BatchID, b.ID)], a.Position-b.Position)
	})
	return calls, err
}

// Waiting returns the calls whose cards are open in a thread, oldest first.
func Waiting(scope models.Scope, thread models.ID) ([]*models.Call, error) {
	return models.List[models.Call](scope.Where("thread_id = ? AND state = ? AND expires_at > ?", thread, models.Waiting, models.Now()).Order("created_at, id"))
}
