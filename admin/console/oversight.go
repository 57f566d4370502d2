package console

import (
	"cmp"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/approvals"
	"errand/bot/turns"
	"errand/locales"
	"errand/models"
	"errand/models/feedback"
	"errand/models/people"
)

func oversightPages() []page {
	return []page{
		{"/settings/safeguards", admins, func(r *request) error { return r.showOversight(nil) }, map[string]handler{"stop": stopWorkspace, "save": saveOversight, "explain": explain}},
		{"/people/:id/conversations", aPerson, listConversations, map[string]handler{"look": look}},
		{"/profile/standing", anyone, listStandings, map[string]handler{"revoke": revokeStanding}},
	}
}

func (r *request) showOversight(explained *approvals.Explanation) error {
	return r.render(r.T("nav.settings"), func() templ.Component { return oversightPage(r, r.view.Workspace, explained) })
}

func stopWorkspace(r *request) error {
	r.say(ui.Good, locales.T("console.saved"))
	return r.clerk().ChangeWorkspace(func(w *models.Workspace) (err error) {
		w.Stop, err = models.ParseStop(r.value("stop"))
		return at("stop", err)
	})
}

func stopPerson(r *request) error {
	stop, err := models.ParseStop(r.value("stop"))
	if r.say(ui.Good, locales.T("console.saved")); err != nil {
		return at("stop", err)
	}
	return r.write(func(tx *models.Tx) error {
		_, _, err := people.Put(tx, r.person.Email, func(p *models.Person) { p.Stop = stop })
		return err
	})
}

func saveOversight(r *request) error {
	channel, err1 := models.ParseChannel(r.value("channel"))
	person, err2 := r.count("person_budget")
	workspace, err3 := r.count("workspace_budget")
	r.say(ui.Good, locales.T("console.saved"))
	return r.clerk().ChangeWorkspace(func(w *models.Workspace) error {
		w.AdminChannel, w.Budget = channel, models.Budget{Person: person, Workspace: workspace}
		return cmp.Or(at("channel", err1), err2, err3)
	})
}

func explain(r *request) error {
	explained, err := r.clerk().Explain(r.value("person"), r.value("tool"), r.value("arguments"))
	if err != nil {
		return err
	}
	return r.showOversight(&explained)
}

func listConversations(r *request) error {
	begun, more, err := turns.Begun(r.scope, r.person.ID, r.Paging())
	if err != nil {
		return err
	}
	return r.render(r.T("look.title"), func() templ.Component { return conversationsPage(r, begun, more) })
}

// look answers with the page itself, so that no address shows a conversation without a reason.
func look(r *request) error {
	shown := feedback.Filed{By: r.person}
	err := r.Store.Write(r.ctx, r.actor, func(tx *models.Tx) (err error) {
		shown.Report, err = turns.Look(tx, r.person, models.ID(r.value("conversation")), r.value("reason"))
		return err
	})
	if err != nil {
		return at("reason", err)
	}
	return r.render(r.T("look.title"), func() templ.Component { return lookPage(r, shown) })
}

func listStandings(r *request) error {
	all, err := approvals.Standings(r.scope, r.view)
	if err != nil {
		return err
	}
	return r.render(r.T("profile.title"), func() templ.Component { return standingsPage(r, all) })
}

func revokeStanding(r *request) error {
	r.say(ui.Good, locales.T("standing.revoked"))
	return r.Store.Write(r.ctx, r.actor, func(tx *models.Tx) error { return approvals.Revoke(tx, models.ID(r.value("standing"))) })
}
