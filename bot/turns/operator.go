package turns

import (
	"context"
	"errors"
	"strings"
	"time"

	"errand/bot/outbox"
	"errand/bot/surface"
	"errand/integrations/access"
	"errand/models"
)

// The operator's surfaces are named per person, so that each terminal gets only its own posts.
const terminalPrefix = "terminal/"

// ErrBusy means that another terminal is answering the same person, and would
// get this message's answer.
var ErrBusy = errors.New("the thread is busy")

// Attend adds a surface on which the operator speaks for one person.
func (r *Runner) Attend(person *models.Person, via surface.Surface) *Inbox {
	inbox := r.Connect(outbox.Place{Workspace: person.WorkspaceID, Name: terminalPrefix + string(person.ID)}, via)
	inbox.operatorFor = person.ID
	return inbox
}

func actorOn(surfaceName string, view *access.View) models.Actor {
	via, _, _ := strings.Cut(surfaceName, "/")
	return models.Actor{Workspace: view.Workspace.ID, Person: view.Person, Via: via, Operator: strings.HasPrefix(surfaceName, terminalPrefix)}
}

// Settle returns once this process has nothing left to do or to say.
func (r *Runner) Settle(ctx context.Context) error {
	for {
		select {
		case <-r.Work.Idle():
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := r.Sweep(ctx); err != nil {
			return err
		}
		if r.Work.IsIdle() {
			if open, err := r.hasOpenWork(ctx); !open {
				return err
			}
			time.Sleep(50 * time.Millisecond) // another process has it, or died with it
		}
	}
}

func (r *Runner) hasOpenWork(ctx context.Context) (bool, error) {
	for _, at := range r.Outbox.Places() {
		for table, open := range map[string]string{"threads": "pending > 0", "notices": "1 = 1", "calls": "state IN ('queued', 'running')", "outbox": "state = 'due'"} {
			var count int64
			if err := r.Store.Read(ctx, at.Workspace).Where("surface = ? AND "+open, at.Name).Table(table).Count(&count).Error; err != nil || count > 0 {
				return err == nil, err
			}
		}
	}
	return false, nil
}
