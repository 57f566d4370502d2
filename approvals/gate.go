// Package approvals is the gate that every tool call passes. It runs a call,
// refuses it, or parks it on a card, and leaves a record in each case.
package approvals

import (
	"context"
	"encoding/json"
	"time"

	"errand/integrations/access"
	"errand/integrations/dispatch"
	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
	"errand/models/work"
)

const (
	// CardLife is how long a card can be confirmed.
	CardLife = 24 * time.Hour
	// doubtLife is how long an unknown outcome makes the same action need a card.
	doubtLife = 10 * time.Minute
)

// Gate decides on calls and runs them.
type Gate struct {
	store      *models.Store
	directory  *access.Directory
	dispatcher *dispatch.Dispatcher
	limiter    *Limiter
	keeper     *models.Keeper
	work       *work.Group
}

// NewGate returns a gate. Confirmed actions run in the group.
func NewGate(directory *access.Directory, dispatcher *dispatch.Dispatcher, limiter *Limiter, group *work.Group) *Gate {
	store := dispatcher.Store
	return &Gate{store: store, directory: directory, dispatcher: dispatcher, limiter: limiter, keeper: store.Keeper("calls"), work: group}
}

// Request asks for one call, as the actor's person.
type Request struct {
	// ID is the same when a request is repeated after a crash.
	ID        models.ID
	Actor     models.Actor
	Tool      string
	Arguments json.RawMessage
	// Confirmed is the person's confirmation, given along with the request.
	Confirmed bool

	// Surface and Thread say where a card goes. Without them, none is made.
	Surface string
	Thread  models.ID
	// Direct is set when the person named the tool themselves.
	Direct bool
	// Names, if set, labels ids on a card, by their path among the arguments.
	Names func(source *access.Source, tool *access.Tool, checked json.RawMessage) map[string]string
	// Prepare, if set, runs in the transaction that claims or parks the call, and can stop it.
	Prepare func(*models.Tx) error
}

// Outcome is where a request stands.
type Outcome struct {
	State models.CallState
	// Source is the integration, if the call got as far as that.
	Source models.ID
	Shown  models.Shown
	Action bool
	Result kind.Result
	// Problem explains a state, unless that goes without saying or the Result is the service's own error.
	Problem locales.Text
	// NeedsAccount is set on a refusal that an account would lift.
	NeedsAccount bool
}

// OutcomeOf reads a stored call.
func OutcomeOf(call *models.Call) Outcome {
	outcome := Outcome{State: call.State, Source: call.IntegrationID, Shown: call.Shown, Action: call.Action, Problem: call.Problem}
	_ = json.Unmarshal([]byte(call.Result), &outcome.Result) // empty until there is a result
	return outcome
}

// Submit runs a call, refuses it or parks it. An error means that it could not
// be recorded, so that a result must not be used.
func (g *Gate) Submit(ctx context.Context, request Request) (Outcome, error) {
	view, err := g.directory.View(ctx, request.Actor.Workspace, request.Actor.Person.ID)
	if err != nil {
		return Outcome{}, err
	}
	a, refusal := g.admit(view, request)
	switch {
	case !refusal.IsZero():
		return g.refuse(ctx, request.Actor, a, refusal)
	case !a.call.Action && Rule(a.source, a.tool).Runs():
		return g.read(ctx, request.Actor, a)
	}
	return g.claimOrPark(ctx, request, a)
}

func (g *Gate) refuse(ctx context.Context, actor models.Actor, a attempt, why locales.Text) (Outcome, error) {
	a.call.State, a.call.Problem = models.Refused, why
	outcome := OutcomeOf(a.call)
	outcome.NeedsAccount = a.needsAccount
	return outcome, g.store.Write(ctx, actor, func(tx *models.Tx) error { return record(tx, "call.refused", a.call) })
}

// read keeps no row for the call: there is nothing to resume, as a read can be repeated.
func (g *Gate) read(ctx context.Context, actor models.Actor, a attempt) (Outcome, error) {
	result := g.send(ctx, a)
	err := g.store.Write(context.WithoutCancel(ctx), actor, func(tx *models.Tx) error { return record(tx, "call.finished", a.call) })
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{State: a.call.State, Source: a.source.ID, Shown: a.call.Shown, Result: result, Problem: a.call.Problem}, nil
}

func record(tx *models.Tx, event string, call *models.Call) error {
	return tx.Audit(models.AuditEvent{
		Event: event, Subject: call.Shown.AuditIntegration, CallID: call.ID, Tool: call.Tool, Account: call.Shown.AuditAccount,
		Arguments: call.Arguments, Outcome: string(call.State), Detail: call.Problem.In(locales.English),
	})
}
