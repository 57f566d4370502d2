package web

import (
	"context"
	"sync"
	"time"

	"errand/models"
)

// Update is what has changed in a chat.
type Update struct {
	// Version is where to go on from after a break.
	Version int64
	Busy    bool
	// Lines are new or changed.
	Lines []Line
	Draft Draft
	// Idle is set if nothing has changed. Only a write shows that a reader is gone.
	Idle bool
}

const heartbeat = 20 * time.Second

// Follow passes on all that changes in the person's chat after a version, until emit reports
// false, or ctx or the process ends. Its error is ErrNotFound once the chat is deleted.
func (c *Chats) Follow(ctx context.Context, actor models.Actor, id models.ID, since int64, emit func(Update) bool) error {
	f, leave, err := c.rooms.enter(id, actor.Person.ID)
	if err != nil {
		return err
	}
	defer leave()
	for u, beat := (Update{Version: since}), time.Tick(heartbeat); ; {
		goesOn := false
		var round sync.WaitGroup // a goroutine of its own, so that the one that waits keeps a small stack
		round.Go(func() {
			if !u.Idle {
				err = c.catchUp(ctx, actor, id, f, &u)
			}
			goesOn = err == nil && emit(u)
		})
		if round.Wait(); !goesOn {
			return err
		}
		if u.Lines = nil; u.Draft.Text != "" && !u.Idle {
			time.Sleep(pause(u.Draft))
		}
		select {
		case <-f.wake:
			u.Idle = false
		case <-beat:
			u.Idle = true
		case <-ctx.Done():
			return nil
		case <-c.closed:
			return nil
		}
	}
}

// pause grows with a draft, which is drawn whole each time.
func pause(d Draft) time.Duration {
	return 30*time.Millisecond + time.Duration(len(d.Text))*5*time.Microsecond
}

func (c *Chats) catchUp(ctx context.Context, actor models.Actor, id models.ID, f *follower, u *Update) error {
	var stale bool
	c.rooms.visit(id, func(in *room) {
		if stale, f.stale, u.Draft = f.stale, false, (Draft{}); in.draft != nil {
			u.Draft = Draft{in.draft.text.String(), in.draft.working}
		}
	})
	if !stale {
		return nil
	}
	scope := c.store.Read(ctx, actor.Workspace)
	chat, err := Get(scope, actor, id)
	if err != nil {
		return err
	}
	if u.Busy = chat.Busy; !chat.Busy {
		u.Draft = Draft{}
	}
	if chat.Version <= u.Version {
		return nil
	}
	var more bool
	if u.Lines, more, err = linesOf(scope.Where("chat_id = ? AND version > ? AND version <= ?", id, u.Version, chat.Version).Order("version")); more {
		u.Version, u.Busy = u.Lines[len(u.Lines)-1].Version, true
		c.rooms.visit(id, func(in *room) { in.tell(true) })
	} else {
		u.Version = chat.Version
	}
	return err
}
