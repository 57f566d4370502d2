package approvals

import (
	"context"
	"errors"
	"slices"

	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
)

// reconsiderAll has the requests for approval follow each change of set-up.
func (g *Gate) reconsiderAll(ctx context.Context) error {
	const most = 100
	calls, failures := models.List[models.Call](g.store.Everywhere(ctx).
		Where("state = 'approving' AND considered < (SELECT access_version FROM workspaces WHERE workspaces.id = calls.workspace_id)").Limit(most))
	for _, call := range calls {
		a, err := g.resume(ctx, call)
		if err == nil {
			err = g.settleCard(ctx, models.Actor{Workspace: call.WorkspaceID}, &a, func(tx *models.Tx) error { return reconsider(tx, &a) })
		}
		if _, decided := errors.AsType[*locales.Error](err); !decided {
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// reconsider asks new approvers, drops former ones, and runs a call that has enough approvals after all.
func reconsider(tx *models.Tx, a *attempt) error {
	call := a.call
	if call.State != models.Approving {
		return nil
	}
	call.Considered = a.view.Workspace.AccessVersion
	now := a.review()
	if err := models.Save(tx, call, "considered"); err != nil || !now.void.IsZero() { // that may pass before anybody clicks
		return err
	}
	before := *call.Shown.Approval
	approvers, err := a.approversOrVoid(tx)
	if approvers == nil {
		return err
	}
	if enough, err := a.approved(tx.Scope); err != nil {
		return err
	} else if enough && now.stop == nil {
		return release(tx, a)
	}
	asked, err := models.List[models.Petition](tx.Where("call_id = ? AND edits = ? AND person_id <> ''", call.ID, call.Edits))
	if err != nil {
		return err
	}
	var wanted []models.ID
	for _, person := range approvers {
		wanted = append(wanted, person.ID)
	}
	var channel models.Channel // the one that the person agreed to
	if at := slices.IndexFunc(asked, func(p *models.Petition) bool { return p.Channel != "" }); at >= 0 {
		channel = asked[at].Channel
	}
	call.Shown.Approval.InChannel = before.InChannel
	differs, err := models.Reconcile(tx, asked, func(p *models.Petition) models.ID { return p.PersonID }, wanted, func(person models.ID) *models.Petition {
		return &models.Petition{CallID: call.ID, Edits: call.Edits, PersonID: person, Channel: channel}
	})
	if err != nil || !differs && before == *call.Shown.Approval {
		return err
	}
	return errors.Join(models.Save(tx, call, "shown"), notify(tx, models.CallChanged, call))
}

// Bypass has a request that cannot reach its channel go to each approver instead, and tells the integration's owner.
func Bypass(tx *models.Tx, p Petition) error {
	call, err := models.Lock[models.Call](tx, p.CallID)
	if err != nil || call.State != models.Approving || call.Edits != p.Edits {
		return err
	}
	if gone := tx.All().Delete(p.Petition); gone.Error != nil || gone.RowsAffected == 0 {
		return gone.Error
	}
	of, err := models.Get[models.Integration](tx.Scope, call.IntegrationID)
	if err != nil {
		return err
	}
	return errors.Join(tx.Where("call_id = ? AND edits = ?", call.ID, call.Edits).Model(&models.Petition{}).UpdateColumn("channel", "").Error,
		tx.Notify(models.Notice{Kind: models.ApprovalChanged, SubjectID: call.ID}),
		prompts.Tell(tx, of.OwnerID, locales.T("approval.channel_refused", "Title", of.Title, "Channel", string(p.Channel))))
}
