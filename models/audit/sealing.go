package audit

import (
	"context"
	"errors"
	"strings"

	"errand/models"
)

// sealBatch keeps a transaction short, as on SQLite all other writes wait for it.
const sealBatch = 250

// Seal links every workspace's new rows into its chain.
func Seal(ctx context.Context, store *models.Store) error {
	var workspaces []models.ID
	failure := store.Everywhere(ctx).Model(&models.AuditEvent{}).Where("position = 0").Distinct().Pluck("workspace_id", &workspaces).Error
	for _, workspace := range workspaces {
		var err error
		for more := true; more && err == nil; {
			err = store.Write(ctx, models.Actor{Workspace: workspace}, func(tx *models.Tx) error {
				return changeChain(tx, func(c *chain) (err error) {
					more, err = c.extend(tx)
					return err
				})
			})
		}
		failure = errors.Join(failure, err)
	}
	return failure
}

func (c *chain) extend(tx *models.Tx) (more bool, err error) {
	events, err := models.List[models.AuditEvent](tx.Where("position = 0").Order("id").Limit(sealBatch))
	if len(events) == 0 {
		return false, err
	}
	var values []any
	for _, event := range events {
		c.Head = c.link(c.Head, event)
		values = append(values, string(event.ID), c.Head.Position, c.Head.Link)
	}
	rows := strings.Repeat(", (?, CAST(? AS BIGINT), ?)", len(events))[2:]
	return len(events) == sealBatch, tx.All().Exec("UPDATE audit_events SET position = v.column2, link = v.column3 FROM (VALUES "+rows+") AS v WHERE id = v.column1", values...).Error
}

// SealedAfter returns the rows that follow a position in the chain, with the checkpoint of each.
func SealedAfter(store *models.Store, scope models.Scope, position int64, most int) ([]*models.AuditEvent, []Checkpoint, error) {
	events, err := models.List[models.AuditEvent](scope.Where("position > ?", position).Order("position, id").Limit(most))
	if len(events) == 0 {
		return nil, nil, err
	}
	c, err := readChain(store, scope.All())
	if c == nil {
		return nil, nil, err
	}
	checkpoints := make([]Checkpoint, len(events))
	for at, event := range events {
		checkpoints[at] = c.checkpoint(mark{event.Position, event.Link})
	}
	return events, checkpoints, nil
}
