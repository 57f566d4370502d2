package accounts

import (
	"context"
	"errors"
	"log/slog"

	"errand/models"
)

// NoteRights stores whether a database's login could write through a query, unless the account has been replaced since.
func NoteRights(tx *models.Tx, h Held, mayWrite bool) error {
	if err := tx.LockSetUp(); err != nil {
		return err
	}
	stored, err := models.Optional[models.Account](tx.Locking("id = ? AND sealed = ?", h.ID, h.Sealed))
	if stored == nil || stored.MayWrite == mayWrite {
		return err
	}
	event := h.Event("account.reads_only")
	if stored.MayWrite = mayWrite; mayWrite {
		event = h.Event("account.may_write")
	}
	return errors.Join(models.Save(tx, stored, "may_write"), tx.Reconfigured(event))
}

// noteRights may fail without harm: no query runs as a read on the strength of what is stored.
func (l *Line) noteRights(ctx context.Context, mayWrite bool) {
	if l.MayWrite = mayWrite; l.held.ID == "" || l.held.MayWrite == mayWrite {
		return
	}
	err := l.vault.Store.Write(ctx, models.Actor{Workspace: l.held.WorkspaceID}, func(tx *models.Tx) error { return NoteRights(tx, l.held, mayWrite) })
	if err != nil {
		slog.Warn("note a login's rights", "account", l.held.ID, "error", err)
	}
}
