package console

import (
	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/approvals/feed"
	"errand/locales"
	"errand/models"
	"errand/models/audit"
)

// trail is the page on the audit's chain and webhook, with what a form has just brought about.
type trail struct {
	webhook feed.State
	secret  string
	verdict *audit.Verdict
}

func trailPage() page {
	return page{"/settings/audit", admins, func(r *request) error { return r.showTrail(trail{}) }, map[string]handler{"verify": verifyTrail, "save": saveWebhook, "remove": removeWebhook}}
}

func (r *request) showTrail(t trail) (err error) {
	if t.webhook, err = feed.StateOf(r.Store, r.scope, r.actor); err != nil {
		return err
	}
	return r.render(r.T("nav.settings"), func() templ.Component { return trailSettingsPage(r, t) })
}

func verifyTrail(r *request) error {
	earlier, err := audit.ParseCheckpoint(r.value("checkpoint"))
	if err != nil {
		return at("checkpoint", err)
	}
	verdict, err := audit.Verify(r.ctx, r.Store, r.actor, earlier)
	if err != nil {
		return err
	}
	return r.showTrail(trail{verdict: &verdict})
}

// saveWebhook answers with the page itself, as the secret must not travel through a redirect.
func saveWebhook(r *request) error {
	var secret string
	err := r.write(func(tx *models.Tx) (err error) {
		secret, err = feed.Set(tx, r.value("url"))
		return err
	})
	if err != nil {
		return at("url", err)
	}
	return r.showTrail(trail{secret: secret})
}

func removeWebhook(r *request) error {
	if err := r.confirmRemoval(locales.T("feed.remove"), locales.T("feed.remove_effect")); err != nil {
		return err
	}
	r.say(ui.Good, locales.T("console.saved"))
	return r.write(feed.Remove)
}
