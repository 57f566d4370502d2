package accounts

import (
	"context"
	"errors"
	"log/slog"
	"strconv"

	"errand/integrations/oauth"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/settings"
)

// NoteApp takes the outcome of a request for a token. If the provider has turned the company's app
// away, the admins hear of it once, and the error that it returns asks nothing of anybody else.
func (v *Vault) NoteApp(ctx context.Context, of *models.Integration, outcome error) error {
	refused := errors.Is(outcome, oauth.ErrClientUnknown) && of.SignIn.ClientID != ""
	if !refused && (outcome != nil || of.SignIn.Refusal.IsZero()) {
		return outcome
	}
	err := v.Store.Configure(context.WithoutCancel(ctx), models.Actor{Workspace: of.WorkspaceID}, func(tx *models.Tx) error {
		now, err := models.Get[models.Integration](tx.Scope, of.ID)
		if err != nil || now.SignIn.Sealed != of.SignIn.Sealed || now.SignIn.Refusal.IsZero() != refused {
			return err
		}
		event := now.Event("integration.app_accepted", "")
		if now.SignIn.Refusal = (locales.Text{}); refused {
			now.SignIn.Refusal, event = locales.Of(outcome), now.Event("integration.app_refused", outcome.Error())
			err = alertAdmins(tx, locales.T("app.refused_news", "Title", now.Title, "Cause", outcome), string(now.ID), now.SignIn.Sealed)
		}
		return errors.Join(err, models.Save(tx, now, "sign_in"), tx.Reconfigured(event))
	})
	if err != nil {
		slog.Warn("note an app's standing", "integration", of.Name, "error", err)
	}
	if refused {
		return errors.Join(AppRefused(of), outcome)
	}
	return nil
}

// AppRefused is what people hear while the company's app is turned away.
func AppRefused(of *models.Integration) error { return locales.E("app.refused", "Title", of.Title) }

// SecretWarning says that an app's secret is about to expire or has, or else nothing.
func SecretWarning(of *models.Integration, now models.Time) locales.Text {
	switch days, soon := of.SignIn.SecretDays(now); {
	case !soon:
		return locales.Text{}
	case days <= 0:
		return locales.T("app.secret_ended", "Title", of.Title, "Date", of.SignIn.SecretEnds)
	default:
		return locales.T("app.secret_ending", "Title", of.Title, "Count", days, "Date", of.SignIn.SecretEnds)
	}
}

// WarnOfSecret tells the admins when a month, a week and a day are left of an app's secret.
func WarnOfSecret(tx *models.Tx, id models.ID) error {
	err := tx.LockSetUp()
	of, missing := models.Get[models.Integration](tx.Scope, id)
	if err = errors.Join(err, missing); err != nil {
		return err
	}
	days, soon := of.SignIn.SecretDays(tx.Now)
	for _, ahead := range []int{1, 7, models.SecretNotice} {
		if !soon || ahead == of.SignIn.Warned {
			break
		} else if days <= ahead {
			of.SignIn.Warned = ahead
			return errors.Join(models.Save(tx, of, "sign_in"), alertAdmins(tx, SecretWarning(of, tx.Now), string(id), of.SignIn.SecretEnds, strconv.Itoa(ahead)))
		}
	}
	return nil
}

// alertAdmins writes to each of them, and in their channel.
func alertAdmins(tx *models.Tx, text locales.Text, key ...string) error {
	workspace, err := models.Get[models.Workspace](tx.Scope, tx.Workspace)
	if err != nil {
		return err
	}
	return errors.Join(prompts.TellAdmins(tx, text), settings.Alarm(tx, workspace, text, key...))
}
