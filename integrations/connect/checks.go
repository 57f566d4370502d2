package connect

import (
	"cmp"
	"context"
	"errors"
	"time"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/oauth"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/jobs"
)

// Verdict is what a test found.
type Verdict struct {
	Works bool
	Text  locales.Text
}

// Test lets an account's keepers, its users and admins try it.
func (f Flow) Test(ctx context.Context, actor models.Actor, h accounts.Held) (Verdict, error) {
	reach, err := access.ReachOf(f.Store.Read(ctx, actor.Workspace), h.Of, actor.Person.ID)
	if err != nil || !actor.IsAdmin() && !h.KeptBy(actor, h.Of) && reach.Find(h.ID).Account == nil {
		return Verdict{}, cmp.Or(err, locales.E("access.not_usable"))
	}
	verdict, found := f.examine(ctx, h, actor.Person)
	return verdict, f.Store.Write(ctx, actor, func(tx *models.Tx) error {
		event := h.Event("account.tested")
		if event.Outcome, event.Detail = string(models.Failed), string(found.Fault); verdict.Works {
			event.Outcome = string(models.Done)
		}
		_, err := accounts.Note(tx, h, found)
		return errors.Join(err, tx.Audit(event))
	})
}

// examine lists an account's tools, and returns the health to note.
func (f Flow) examine(ctx context.Context, h accounts.Held, as *models.Person) (Verdict, models.Health) {
	if moved := h.Displacement(); !moved.IsZero() {
		return Verdict{Text: moved.Cause}, h.Health
	}
	var summary locales.Text
	line, err := f.Open(h, as)
	if err == nil {
		line.Conn.Session = "" // a session of its own, which ends with the test
		offer, failure := f.Prove(ctx, h.Of, line)
		if summary, err = offer.Summary(), failure; err == nil {
			err = f.learn(ctx, h.Of, offer)
		}
	}
	switch broken, isBroken := errors.AsType[*accounts.Broken](err); {
	case isBroken:
		return Verdict{Text: broken.Health.Cause}, broken.Health
	case errors.Is(err, oauth.ErrClientUnknown): // the company's app is at fault, and the admins know
		return Verdict{Text: locales.Of(err)}, h.Health
	case err != nil:
		outage := models.Health{Fault: models.Unreachable, Cause: locales.T("fault.unreachable", "Integration", h.Of.Title, "Cause", err)}
		if h.Health.Fault != "" {
			return Verdict{Text: outage.Cause}, h.Health // an outage says nothing about an earlier fault
		}
		return Verdict{Text: outage.Cause}, outage
	}
	works := Verdict{Works: true, Text: locales.Join(h.Greeting(), summary)}
	if h.Health.Fault == models.ScopeMissing { // only a call shows whether it still is
		return works, h.Health
	}
	return works, models.Health{}
}

type sweepJob struct{}

func (sweepJob) Kind() string { return "account.sweep" }

type checkJob struct{ Workspace, Account models.ID }

func (checkJob) Kind() string { return "account.check" }

// Schedule tests each account once a day, and clears away what has lapsed.
func (f Flow) Schedule(set *jobs.Set) {
	jobs.Handle(set, func(ctx context.Context, _ sweepJob) error {
		return errors.Join(f.sweep(ctx), f.tidy(ctx), f.ForgetLogins(ctx))
	})
	jobs.Handle(set, f.check)
	jobs.Handle(set, f.EndDiscarded)
	set.Every(time.Minute, sweepJob{})
}

// sweep keeps each account's time of day, so that they stay spread after a long stop.
func (f Flow) sweep(ctx context.Context) error {
	const most = 200
	due, err := models.List[models.Account](f.Store.Everywhere(ctx).Where("check_at < ?", models.Now()).Order("check_at").Limit(most))
	for at, account := range due {
		err := f.Store.Write(ctx, models.Actor{Workspace: account.WorkspaceID}, func(tx *models.Tx) error {
			late := tx.Now.Std().Sub(account.CheckAt.Std())
			account.CheckAt = account.CheckAt.Add(late.Truncate(accounts.CheckEvery) + accounts.CheckEvery)
			if err := models.Save(tx, account, "check_at"); err != nil {
				return err
			}
			var start time.Time
			if at >= 4 {
				start = tx.Now.Std().Add(time.Duration(at) * time.Minute / most)
			}
			return tx.Enqueue(checkJob{account.WorkspaceID, account.ID}, start)
		})
		if err != nil {
			return err
		}
	}
	return err
}

// tidy deletes attempts a while after their end, so that their pages still say how they went.
func (f Flow) tidy(ctx context.Context) error {
	const most = 500
	lapsed, err := models.List[models.Attempt](f.Store.Everywhere(ctx).Where("expires_at < ?", models.Now().Add(-attemptLife)).Limit(most))
	for _, attempt := range lapsed {
		err = errors.Join(err, f.Store.Write(ctx, models.Actor{Workspace: attempt.WorkspaceID}, func(tx *models.Tx) (err error) {
			if !attempt.Step.Ended() && attempt.Step != models.AtProvider {
				err = giveUp(tx, attempt, locales.T("connect.too_slow"))
			}
			return errors.Join(err, tx.All().Delete(attempt).Error)
		}))
	}
	return err
}

func (f Flow) check(ctx context.Context, job checkJob) error {
	scope := f.Store.Read(ctx, job.Workspace)
	h, err := accounts.Load(scope, job.Account)
	if _, gone := errors.AsType[*locales.Error](err); gone {
		return nil
	} else if err != nil || !h.Of.Enabled || !h.Of.TakesSignIns() || !h.Of.Connection.NeedsAccount() {
		return err
	}
	keeper, err := accounts.Keeper(scope, h, nil)
	if keeper == nil {
		return err
	}
	if may, err := accounts.MayConnect(scope, h.Of, keeper); !may {
		return err // it is kept, but nobody uses it
	}
	_, found := f.examine(ctx, h, keeper)
	return f.Store.Write(ctx, models.Actor{Workspace: job.Workspace}, func(tx *models.Tx) error {
		if current, err := accounts.Note(tx, h, found); !current {
			return err
		}
		return tell(tx, h.ID, keeper)
	})
}

// tell has a keeper hear of a fault once. A prompt is raised once because it stays open.
func tell(tx *models.Tx, account models.ID, keeper *models.Person) error {
	h, err := accounts.Load(tx.Scope, account)
	if err != nil {
		return err
	}
	obstacle, health := h.Trouble(), &h.Health
	if !obstacle.IsZero() {
		_, err := prompts.Raise(tx, h.Ask(keeper, obstacle))
		return err
	}
	// One failed check may be a passing outage, which is nobody's business.
	if health.Fault != models.Unreachable || health.Told || tx.Now < health.Since.Add(accounts.CheckEvery/2) {
		return nil
	}
	health.Told = true
	return errors.Join(models.Save(tx, h.Account, "health"), prompts.Tell(tx, keeper.ID, health.Cause))
}
