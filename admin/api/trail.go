package api

import (
	"time"

	"errand/approvals/feed"
	"errand/models"
	"errand/models/audit"
)

func trailRoutes(r *routes) {
	route(r, "verify-audit", "GET /audit-chain", models.MayRead, verifyAudit)
	route(r, "get-webhook", "GET /audit-webhook", models.MayRead, getWebhook)
	route(r, "set-webhook", "PUT /audit-webhook", models.MayWrite, setWebhook)
	command(r, "delete-webhook", "DELETE /audit-webhook", models.MayWrite, func(c *call, _ *struct{}) error { return c.write(feed.Remove) })
}

// AuditChain is the result of checking every sealed record.
type AuditChain struct {
	Whole      bool   `json:"whole" doc:"False if a record was changed, removed or moved."`
	Text       string `json:"text" doc:"The result in words, with the first fault."`
	Records    int64  `json:"records" doc:"How many hold, up to the fault."`
	Checkpoint string `json:"checkpoint,omitempty" doc:"Keep it elsewhere, and send it with a later check."`
}

func verifyAudit(c *call, in *struct {
	Checkpoint string `query:"checkpoint" maxLength:"100" doc:"An earlier one, which the chain must still have."`
}) (AuditChain, error) {
	earlier, err := audit.ParseCheckpoint(in.Checkpoint)
	if err != nil {
		return AuditChain{}, err
	}
	v, err := audit.Verify(c.ctx, c.Store, c.actor, earlier)
	return AuditChain{v.Fault.IsZero(), v.Text().In(c.lang), v.Rows, v.Checkpoint.String()}, err
}

// Webhook is where the audit is sent.
type Webhook struct {
	Origin      string    `json:"origin,omitempty" doc:"The start of its address. None if there is no webhook."`
	Secret      string    `json:"secret,omitempty" doc:"Signs each delivery. It is shown once, when the address is set."`
	DeliveredAt time.Time `json:"delivered_at,omitzero" doc:"The last delivery that was taken."`
	Waiting     int64     `json:"waiting" doc:"Records that are yet to be delivered."`
	Problem     string    `json:"problem,omitempty" doc:"Why the last attempt failed."`
}

// NewWebhook replaces the address, and gets a new secret.
type NewWebhook struct {
	URL string `json:"url"`
}

func getWebhook(c *call, _ *struct{}) (Webhook, error) {
	s, err := feed.StateOf(c.Store, c.scope, c.actor)
	return Webhook{Origin: s.Origin, DeliveredAt: timeOf(s.DeliveredAt), Waiting: s.Waiting, Problem: s.Problem.In(c.lang)}, err
}

func setWebhook(c *call, in *with[NewWebhook]) (Webhook, error) {
	var secret string
	err := c.write(func(tx *models.Tx) (err error) {
		secret, err = feed.Set(tx, in.Body.URL)
		return err
	})
	if err != nil {
		return Webhook{}, at("url", err)
	}
	hook, err := getWebhook(c, nil)
	hook.Secret = secret
	return hook, err
}
