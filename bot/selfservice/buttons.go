package selfservice

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"errand/bot/cards"
	"errand/bot/message"
	"errand/bot/outbox"
	"errand/bot/surface"
	"errand/integrations/accounts"
	"errand/integrations/assignments"
	"errand/integrations/catalog"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/incident"
)

// Press acts on a button, unless it is none of the desk's.
func (v Visit) Press(ctx context.Context, click surface.Click) error {
	id := models.ID(click.ID)
	switch click.Action {
	case message.Connect:
		return v.withPrompt(ctx, id, prompts.Rearm)
	case message.ConfirmAddress:
		return v.withPrompt(ctx, id, confirmAddress)
	case message.RemindLater:
		return v.write(ctx, func(tx *models.Tx) error { return assignments.Snooze(tx, id) })
	case message.EnterKey:
		invitation, err := v.Invite(ctx, v.Actor, id)
		if err != nil || click.Open == nil {
			return err
		}
		return click.Open(ctx, cards.KeyForm(invitation))
	case message.NotNeeded:
		if _, err := prompts.Own(v.scope(ctx), v.Actor, id); err != nil || click.Open == nil {
			return err
		}
		return click.Open(ctx, cards.DeclineForm(id, v.View.Lang()))
	case message.AddAccount:
		of, err := models.Optional[models.Integration](v.scope(ctx).Where("id = ? AND enabled", id))
		if of == nil {
			return cmp.Or(err, locales.E("accounts.card_outdated"))
		}
		v.later(click.At, func(ctx context.Context) (message.Message, error) {
			return message.Message{}, v.offer(ctx, of, accounts.Name{Owner: v.View.Person})
		})
	}
	if do := accountButtons[click.Action]; do != nil {
		v.later(click.At, func(ctx context.Context) (message.Message, error) {
			h, err := accounts.Load(v.scope(ctx), id)
			if err != nil {
				return message.Message{}, err
			}
			return do(v, ctx, h, "")
		})
	}
	return nil
}

var accountButtons = map[message.Action]step{
	message.UseAccount: Visit.choose, message.TestAccount: Visit.test, message.RenewAccount: Visit.renew, message.ShareAccount: Visit.shareWithEveryone,
}

func (v Visit) withPrompt(ctx context.Context, id models.ID, do func(*models.Tx, *models.Prompt) error) error {
	return v.write(ctx, func(tx *models.Tx) error {
		if err := tx.LockSetUp(); err != nil {
			return err
		}
		prompt, err := prompts.Own(tx.Scope, tx.Actor, id)
		if err != nil {
			return err
		}
		return do(tx, prompt)
	})
}

func confirmAddress(tx *models.Tx, prompt *models.Prompt) error {
	h, err := accounts.Load(tx.Scope, prompt.AccountID)
	if err != nil {
		return err
	}
	return accounts.ConfirmAddress(tx, h, prompt.Target)
}

// later does what may take longer than a chat app waits, and posts how it went.
func (v Visit) later(at surface.Address, do func(context.Context) (message.Message, error)) {
	v.Work.Go(func(ctx context.Context) {
		m, err := do(ctx)
		if err != nil {
			m = v.status(message.Bad, incident.Explain("look after an account", err))
		}
		if len(m.Status) == 0 {
			return
		}
		err = v.write(ctx, func(tx *models.Tx) error {
			return v.Outbox.Add(tx, outbox.Letter{Person: v.View.Person.ID, Surface: v.Thread.Surface, To: at.Private(), Message: m})
		})
		if err != nil {
			slog.Warn("answer a button", "error", err)
		}
	})
}

// Submit takes a filled form, and returns its faults by input.
func (v Visit) Submit(ctx context.Context, form surface.Submission) (map[string]string, error) {
	if form.Action == message.EnterKey {
		return v.enterKey(form), nil
	}
	err := v.write(ctx, func(tx *models.Tx) error {
		return assignments.Decline(tx, models.ID(form.ID), form.Values[cards.ReasonInput])
	})
	if refusal, refused := errors.AsType[*locales.Error](err); refused {
		return map[string]string{cards.ReasonInput: refusal.Text.In(v.View.Lang())}, nil
	}
	return nil, err
}

// enterKey keeps the form open for a key that is refused in time. A later refusal is posted.
func (v Visit) enterKey(form surface.Submission) map[string]string {
	const patience = 1500 * time.Millisecond
	faults, closed := make(chan map[string]string), make(chan struct{})
	defer close(closed)
	v.later(surface.Address{User: form.User}, func(ctx context.Context) (message.Message, error) {
		defer close(faults)
		err := v.EnterKey(ctx, v.Actor, models.ID(form.ID), form.Values)
		if fault, ok := errors.AsType[catalog.FieldError](err); ok {
			select {
			case faults <- map[string]string{fault.Field: locales.Of(err).In(v.View.Lang())}:
				err = nil
			case <-closed:
			}
		}
		return message.Message{}, err
	})
	select {
	case found := <-faults:
		return found
	case <-time.After(patience):
		return nil
	}
}
