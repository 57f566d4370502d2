package accounts

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"errand/integrations/oauth"
	"errand/models"
)

// DiscardJob ends a sign-in that no account holds. Its token is sealed.
type DiscardJob struct {
	Workspace, Integration, Row, AppKey models.ID
	Tokens, Identity                    string
}

// Kind implements river.JobArgs.
func (DiscardJob) Kind() string { return "account.discard" }

// Discard has a token that will not be kept revoked at its provider.
func Discard(tx *models.Tx, integration, appKey models.ID, token oauth.Token) error {
	row := models.NewID()
	return tx.Enqueue(DiscardJob{tx.Workspace, integration, row, appKey, sealTokens(tx, row, token), IdentityOf(token)}, time.Time{})
}

// EndDiscarded spares an identity that an account may have, as some providers end all of its sign-ins at once.
func (v *Vault) EndDiscarded(ctx context.Context, job DiscardJob) error {
	scope := v.Store.Read(ctx, job.Workspace)
	of, err1 := models.Optional[models.Integration](scope.Where("id = ?", job.Integration))
	twin, err2 := models.Optional[models.Account](scope.Where("integration_id = ? AND identity = ?", job.Integration, job.Identity))
	if err := errors.Join(err1, err2); err != nil || of == nil || twin != nil {
		return err
	}
	held := Held{Of: of, Account: &models.Account{Row: models.Row{ID: job.Row, WorkspaceID: job.Workspace}, Tokens: job.Tokens, AppKey: job.AppKey, Identity: job.Identity}}
	slog.Info("discard a sign-in", "integration", of.Name, "result", v.Revoke(ctx, held).ID)
	return nil
}
