package feed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"errand/locales"
	"errand/models"
	"errand/models/audit"
)

const (
	mostRecords = 200
	// mostBytes is passed only by a lone record.
	mostBytes    = 512 << 10
	patience     = 15 * time.Second
	longestPause = 5 * time.Minute
)

// Run seals and delivers until ctx ends. The client applies the egress rules.
func Run(ctx context.Context, store *models.Store, client *http.Client) {
	var deliveries sync.WaitGroup
	defer deliveries.Wait()
	c := courier{store, client, store.Keeper("audit_webhooks")}
	for ticks := time.Tick(time.Second); ; {
		unsealed := audit.Seal(ctx, store)
		due, err := c.keeper.Lapsed(ctx, "EXISTS (SELECT 1 FROM audit_events WHERE position > delivered AND audit_events.workspace_id = audit_webhooks.workspace_id)")
		warn(ctx, errors.Join(unsealed, err))
		for _, hook := range due {
			deliveries.Go(func() { warn(ctx, c.catchUp(ctx, hook.WorkspaceID)) })
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

func warn(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		slog.Warn("seal and send the audit", "error", err)
	}
}

type courier struct {
	store  *models.Store
	client *http.Client
	keeper *models.Keeper
}

func (c courier) catchUp(ctx context.Context, workspace models.ID) error {
	for {
		hook, err := c.change(ctx, workspace, func(tx *models.Tx, hook *models.AuditWebhook) bool {
			due := hook.LeaseUntil < tx.Now
			hook.Take(tx)
			return due
		})
		if hook == nil {
			return err
		}
		held, done := c.keeper.Hold(ctx, hook.Row, hook.Epoch)
		upTo, more, failure := c.send(held, hook)
		done()
		if ctx.Err() != nil {
			return nil //nolint:nilerr // the lease lapses, and the rows go out again
		}
		_, err = c.change(ctx, workspace, func(tx *models.Tx, now *models.AuditWebhook) bool {
			mine := now.Epoch == hook.Epoch
			if failure == nil {
				now.Delivered, now.DeliveredAt, now.Failures, now.Problem = upTo, tx.Now, 0, locales.Text{}
				now.Release(0)
			} else {
				now.Release(tx.Now.Add(min(time.Second<<min(now.Failures, 16), longestPause)))
				now.Failures, now.Problem = now.Failures+1, locales.Of(failure)
			}
			return mine
		})
		if err != nil || failure != nil || !more {
			return err
		}
	}
}

// change stores an edit if that reports true, and else returns nil.
func (c courier) change(ctx context.Context, workspace models.ID, edit func(*models.Tx, *models.AuditWebhook) bool) (changed *models.AuditWebhook, err error) {
	err = c.store.Write(ctx, models.Actor{Workspace: workspace}, func(tx *models.Tx) error {
		hook, err := models.Optional[models.AuditWebhook](tx.Locking("id = ?", workspace))
		if hook == nil || !edit(tx, hook) {
			return err
		}
		changed = hook
		return save(tx, hook)
	})
	if err != nil {
		return nil, err
	}
	return changed, nil
}

type payload struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      struct {
		Records    []json.RawMessage `json:"records"`
		Checkpoint string            `json:"checkpoint"`
	} `json:"data"`
}

func (c courier) send(ctx context.Context, hook *models.AuditWebhook) (upTo int64, more bool, err error) {
	events, checkpoints, err := audit.SealedAfter(c.store, c.store.Read(ctx, hook.WorkspaceID), hook.Delivered, mostRecords)
	if len(events) == 0 {
		return hook.Delivered, false, err
	}
	body, size := payload{Type: "audit.records"}, 0
	for at, event := range events {
		record, err := json.Marshal(audit.RecordOf(event))
		if err != nil {
			return 0, false, err
		}
		if size += len(record); size > mostBytes && at > 0 {
			break
		}
		body.Data.Records, body.Data.Checkpoint = append(body.Data.Records, record), checkpoints[at].String()
		upTo, body.Timestamp = event.Position, event.CreatedAt.Std()
	}
	id := models.DeriveID(string(events[0].ID), body.Data.Checkpoint)
	return upTo, size > mostBytes || len(events) == mostRecords, c.post(ctx, hook, "msg_"+string(id), body)
}

func (c courier) post(ctx context.Context, hook *models.AuditWebhook, id string, body payload) error {
	to, err := receiverOf(c.store, hook)
	if err != nil {
		return err
	}
	signer, err := webhooks.NewWebhook(to.Secret)
	if err != nil {
		return err
	}
	text, _ := json.Marshal(body) // its records have been encoded before
	now := time.Now()
	signature, err := signer.Sign(id, now, text)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(text))
	if err != nil {
		return locales.E("feed.bad_address")
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(webhooks.HeaderWebhookID, id)
	request.Header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(webhooks.HeaderWebhookSignature, signature)
	response, err := c.client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok { // without the address, which may hold a key
		return locales.E("feed.unreachable", "Cause", failed.Err)
	}
	if _ = response.Body.Close(); response.StatusCode/100 != 2 {
		return locales.E("feed.refused", "Status", response.StatusCode)
	}
	return nil
}
