package approvals

import (
	"context"
	"encoding/json"
	"slices"

	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
)

// claimOrPark stores a call before anything is sent, as running or as waiting on a card.
func (g *Gate) claimOrPark(ctx context.Context, request Request, a attempt) (Outcome, error) {
	call := a.call
	call.Fingerprint = fingerprint(call, a.tool)
	call.Binding = binding(a.source, a.tool)
	if request.Names != nil {
		call.Shown.Names = request.Names(a.source, a.tool, json.RawMessage(call.Arguments))
	}
	err := g.store.Write(ctx, request.Actor, func(tx *models.Tx) error {
		if request.Prepare != nil {
			if err := request.Prepare(tx); err != nil {
				return err
			}
		}
		twins, err := openTwins(tx, call)
		if err != nil {
			return err
		}
		ruling := policy.Rule(factsAmong(twins, call, a.source, a.tool))
		if ruling.Runs() || request.Confirmed {
			return claim(tx, call, !ruling.Runs())
		}
		call.Shown.Caution, call.Shown.Token, call.Seat = ruling.Caution, request.Actor.Token, request.Seat
		return park(tx, call, twins)
	})
	if err != nil {
		return Outcome{}, err
	}
	if call.State == models.Waiting {
		return OutcomeOf(call), nil
	}
	return g.awaitRun(ctx, request.Actor, a)
}

func fingerprint(call *models.Call, tool *access.Tool) models.ID {
	return models.DeriveID(string(call.PersonID), string(call.IntegrationID), tool.Name, call.Arguments)
}

func factsAmong(twins []*models.Call, call *models.Call, source *access.Source, tool *access.Tool) policy.Facts {
	f := Facts(source, tool)
	for _, twin := range twins {
		f.InDoubt = f.InDoubt || call.Action && twin.State != models.Waiting
	}
	return f
}

// openTwins returns the same person's equal calls that wait, run, or may just have run.
func openTwins(tx *models.Tx, call *models.Call) ([]*models.Call, error) {
	return models.List[models.Call](tx.Where("fingerprint = ? AND (state = ? AND expires_at > ? OR state IN ? OR state = ? AND ended_at > ?)",
		call.Fingerprint, models.Waiting, tx.Now, []models.CallState{models.Queued, models.Running}, models.Unknown, tx.Now.Add(-doubtLife)))
}

func claim(tx *models.Tx, call *models.Call, confirmed bool) error {
	call.State = models.Running
	call.Take(tx)
	if err := models.Insert(tx, call); err != nil {
		return err
	}
	if confirmed {
		if err := recordDecision(tx, call, models.Confirmed); err != nil {
			return err
		}
	}
	return record(tx, "call.started", call)
}

// waitsAlike finds, among a call's twins, one whose card would do the same in the same thread.
func waitsAlike(call *models.Call) func(*models.Call) bool {
	return func(twin *models.Call) bool {
		return twin.State == models.Waiting && twin.ThreadID == call.ThreadID && twin.Binding == call.Binding
	}
}

// park makes no second card for a call that already waits in the same thread.
func park(tx *models.Tx, call *models.Call, twins []*models.Call) error {
	call.State, call.ExpiresAt = models.Waiting, tx.Now.Add(CardLife)
	if call.ThreadID == "" {
		return record(tx, "call.requested", call)
	}
	if slices.ContainsFunc(twins, waitsAlike(call)) {
		call.Problem = locales.T("gate.already_waiting", "Tool", call.Shown.Tool)
		return nil
	}
	if err := models.Insert(tx, call); err != nil {
		return err
	}
	if err := tx.Enqueue(expiryJob{tx.Workspace, call.ID}, call.ExpiresAt.Std()); err != nil {
		return err
	}
	if err := notify(tx, models.CallChanged, call); err != nil {
		return err
	}
	return record(tx, "call.requested", call)
}

func notify(tx *models.Tx, kind models.NoticeKind, call *models.Call) error {
	return tx.Notify(models.Notice{Kind: kind, SubjectID: call.ID, Surface: call.Surface})
}
