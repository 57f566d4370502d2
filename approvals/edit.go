package approvals

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"errand/approvals/policy"
	"errand/locales"
	"errand/models"
	"errand/models/tokens"
)

// Ref is what a card's buttons carry: a call, as of one edit of its arguments.
type Ref string

// RefOf names a call as it stands.
func RefOf(call *models.Call) Ref {
	if call.Edits == 0 {
		return Ref(call.ID)
	}
	return Ref(string(call.ID) + "." + strconv.Itoa(call.Edits))
}

// ID leaves out the edit.
func (r Ref) ID() models.ID {
	id, _, _ := strings.Cut(string(r), ".")
	return models.ID(id)
}

var errEdited = locales.E("gate.edited")

// notOpen says how a card stands that can no longer be decided.
func notOpen(state models.CallState) error {
	return locales.E("gate.stands", "State", locales.T("outcome."+string(state)))
}

func stillOpen(call *models.Call) error {
	switch {
	case call.State != models.Waiting:
		return notOpen(call.State)
	case call.ExpiresAt <= models.Now():
		return notOpen(models.Expired)
	}
	return nil
}

// Editable returns a call that the actor may edit, with its tool.
func (g *Gate) Editable(ctx context.Context, actor models.Actor, id models.ID) (*models.Call, Usable, error) {
	if actor.Token != "" {
		return nil, Usable{}, tokens.ErrNotByToken
	}
	call, err := g.Own(ctx, actor, id)
	if err == nil {
		err = stillOpen(call)
	}
	if err != nil {
		return nil, Usable{}, err
	}
	view, err := g.directory.View(ctx, actor.Workspace, call.PersonID)
	if err != nil {
		return nil, Usable{}, err
	}
	tool, _ := Lookup(view, call.Tool)
	if why := voided(call, tool.Source, tool.Tool); !why.IsZero() {
		return nil, Usable{}, &locales.Error{Text: why}
	}
	return call, tool, nil
}

// Edit replaces the arguments of a waiting call, and the names shown for its
// ids. From then on, no card that was drawn before can confirm it.
func (g *Gate) Edit(ctx context.Context, actor models.Actor, ref Ref, arguments json.RawMessage, names map[string]string) error {
	_, tool, err := g.Editable(ctx, actor, ref.ID())
	if err != nil {
		return err
	}
	if arguments, err = tool.Input.Check(arguments); err != nil {
		return err
	}
	return g.store.Write(ctx, actor, func(tx *models.Tx) error {
		call, err := models.Lock[models.Call](tx, ref.ID())
		switch {
		case err != nil:
			return err
		case call.State != models.Waiting:
			return notOpen(call.State)
		case RefOf(call) != ref:
			return errEdited
		case call.Arguments == string(arguments):
			return nil
		}
		call.Arguments, call.Edits, call.Shown.Names, call.Shown.Typed = string(arguments), call.Edits+1, names, true
		thread, err := models.Get[models.Thread](tx.Scope, call.ThreadID)
		if err != nil {
			return err
		}
		if err := admitFiles(tx.Scope, call, thread.ConversationID); err != nil {
			return err
		}
		call.Fingerprint = fingerprint(call, tool.Tool)
		twins, err := openTwins(tx, call)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(twins, waitsAlike(call)) {
			return locales.E("gate.edit_twin")
		}
		call.Shown.Caution = policy.Rule(factsAmong(twins, call, tool.Source, tool.Tool)).Caution
		if err := models.Save(tx, call, "arguments", "edits", "shown", "fingerprint"); err != nil {
			return err
		}
		if err := notify(tx, models.CallChanged, call); err != nil {
			return err
		}
		return record(tx, "call.edited", call)
	})
}
