// Package feed keeps the audit sealed, and sends it to a workspace's webhook.
package feed

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"

	"errand/locales"
	"errand/models"
)

// receiver is the sealed part of a webhook.
type receiver struct {
	URL    string `json:"url"`
	Secret string `json:"secret"`
}

func receiverOf(store *models.Store, hook *models.AuditWebhook) (r receiver, err error) {
	plain, err := store.Unseal(hook.Row, hook.Sealed)
	if err == nil {
		err = json.Unmarshal(plain, &r)
	}
	return r, err
}

// origin is all that is shown of an address, as receivers put keys in its path and query.
func (r receiver) origin() string {
	address, _ := url.Parse(r.URL) // Set has read it
	return address.Scheme + "://" + address.Host
}

// Set points the webhook at an address, and returns its new signing secret. The first gets the chain
// from its start, and a later one goes on where the one before has stopped.
func Set(tx *models.Tx, address string) (secret string, err error) {
	const longest = 2000
	if !tx.Actor.IsAdmin() {
		return "", locales.E("rule.admins_only")
	}
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.Hostname() == "" || len(address) > longest {
		return "", locales.E("feed.bad_address")
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	r := receiver{parsed.String(), "whsec_" + base64.StdEncoding.EncodeToString(key)}
	if _, err := models.InsertNew(tx, &models.AuditWebhook{Row: models.Row{ID: tx.Workspace}}); err != nil {
		return "", err
	}
	hook, err := models.Lock[models.AuditWebhook](tx, tx.Workspace)
	if err != nil {
		return "", err
	}
	plain, _ := json.Marshal(r) // plain data always encodes
	hook.Sealed, hook.Failures, hook.Problem = tx.Seal(hook.ID, plain), 0, locales.Text{}
	hook.Release(0)
	if err := save(tx, hook); err != nil {
		return "", err
	}
	return r.Secret, tx.Audit(models.AuditEvent{Event: "webhook.saved", Subject: r.origin(), Outcome: string(models.Done)})
}

func save(tx *models.Tx, hook *models.AuditWebhook) error {
	return models.Save(tx, hook, "sealed", "delivered", "delivered_at", "failures", "problem", "epoch", "lease_until")
}

// Remove ends the deliveries.
func Remove(tx *models.Tx) error {
	state, err := StateOf(tx.Store(), tx.Scope, tx.Actor)
	if err != nil || state.Origin == "" {
		return err
	}
	if err := tx.All().Delete(&models.AuditWebhook{}).Error; err != nil {
		return err
	}
	return tx.Audit(models.AuditEvent{Event: "webhook.removed", Subject: state.Origin, Outcome: string(models.Done)})
}

// State is how the webhook stands. Its Origin is empty if there is none.
type State struct {
	Origin      string
	DeliveredAt models.Time
	// Waiting counts the rows that the receiver has yet to take.
	Waiting int64
	Problem locales.Text
}

// StateOf tells an admin how the webhook stands.
func StateOf(store *models.Store, scope models.Scope, actor models.Actor) (State, error) {
	if !actor.IsAdmin() {
		return State{}, locales.E("rule.admins_only")
	}
	hook, err := models.Optional[models.AuditWebhook](scope.All())
	if hook == nil {
		return State{}, err
	}
	r, err := receiverOf(store, hook)
	if err != nil {
		return State{}, err
	}
	state := State{Origin: r.origin(), DeliveredAt: hook.DeliveredAt, Problem: hook.Problem}
	return state, scope.Where("position = 0 OR position > ?", hook.Delivered).Model(&models.AuditEvent{}).Count(&state.Waiting).Error
}
