package console

import (
	"cmp"
	"errors"
	"slices"

	"github.com/a-h/templ"

	"errand/admin/manage"
	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/connect"
	"errand/integrations/kind"
	"errand/integrations/oauth"
	"errand/locales"
	"errand/models"
)

func wizardPages() []page {
	ends := func(acts map[string]handler) map[string]handler {
		acts["finish"], acts["cancel"], acts["back"] = finish, cancel, stepBack
		return acts
	}
	return []page{
		{"/add/server", builders, serverStep, map[string]handler{"next": addServer}},
		{"/add/json", builders, pasteStep, map[string]handler{"next": addPasted}},
		{"/add/template/:template", builders, templateStep, map[string]handler{"next": addFromTemplate}},
		{"/add/:id/sign-in", drafter, signInStep, ends(map[string]handler{"next": chooseSignIn})},
		{"/add/:id/consent", drafter, consentStep, ends(map[string]handler{"consent": reportConsent})},
		{"/add/:id/account", drafter, accountStep, ends(map[string]handler{"connect": addAccount})},
	}
}

func (r *request) step(name string) string { return "/add/" + string(r.source.ID) + "/" + name }

func serverStep(r *request) error { return r.showServer("", models.Connection{}) }

func (r *request) showServer(title string, c models.Connection) error {
	return r.render(r.T("wizard.add_server"), func() templ.Component { return serverPage(r, title, c) })
}

// startOver drops the draft, and shows the first step as it was filled in.
func (r *request) startOver() error {
	draft, typed := r.source.Integration, r.source.Connection
	if isREST(draft) {
		return r.startAPIOver()
	}
	if err := r.Delete(r.ctx, r.actor, draft.ID); err != nil || draft.Template != "" {
		r.next = "/add/template/" + draft.Template
		return err
	}
	if r.form.Has("command") { // with its secrets, which the draft no longer shows
		_ = r.readAddress(&typed) // it was read before
	}
	r.Path, r.Query, r.source = "/add/server", nil, nil
	return r.showServer(draft.Title, typed)
}

func stepBack(r *request) error {
	switch of := r.source.Integration; {
	case of.IsDatabase():
		return r.startDatabaseOver()
	case r.Path == r.step("account") && of.Kind == models.MicrosoftKind:
		r.next = r.step("consent")
	case r.Path != r.step("sign-in") && of.Connection.URL != "":
		r.next = r.step("sign-in")
	default:
		return r.startOver()
	}
	return nil
}

func pasteStep(r *request) error {
	servers, _ := catalog.ReadPasted(r.form.Get("json")) // the refusal says what is wrong with it
	return r.render(r.T("wizard.add_server"), func() templ.Component { return pastePage(r, servers) })
}

func (r *request) draft(edit func(*models.Integration)) error { return r.found(r.clerk().Draft(edit)) }

// examine checks a new draft, and drops it again unless the person may go on with it.
func (r *request) examine(field string) (e catalog.Examination, err error) {
	if e, err = r.Examine(r.ctx, r.actor, r.source.Integration); err != nil {
		return e, err
	}
	r.failed, r.unreachable = e.Check, errors.Is(e.Failure, kind.ErrUnreachable)
	if manage.Viable(r.source.Integration, e, r.form.Has("anyway")) {
		return e, r.load(r.source.ID)
	}
	return e, errors.Join(at(field, &locales.Error{Text: e.Problem}), r.Delete(r.ctx, r.actor, r.source.ID))
}

func addServer(r *request) error {
	c := models.Connection{Auth: models.Auth{Type: models.NoAuth}}
	if err := r.readAddress(&c); err != nil {
		return err
	}
	err := r.draft(func(i *models.Integration) { i.Title, i.Connection = r.value("title"), c })
	if err != nil {
		return err
	}
	e, err := r.examine(either(c.URL == "", "command", "url"))
	if err != nil {
		return err
	}
	if r.form.Has("try") && e.Failure == nil {
		r.say(ui.Good, locales.Join(locales.T("wizard.tried"), locales.T("connect.tools_found", "Count", len(e.Offer.Tools))))
		return r.startOver()
	}
	return r.afterCheck(e)
}

// afterCheck asks about sign-in only if the server does, or could not be asked.
func (r *request) afterCheck(e catalog.Examination) error {
	switch of := r.source.Integration; {
	case of.Connection.NeedsAccount():
		r.next = r.step("account")
	case e.Failure == nil:
		return finish(r)
	default:
		r.next = r.step("sign-in") + "?detected=" + string(r.clerk().LikelyAuth(of, e))
	}
	return nil
}

func addPasted(r *request) error {
	server, err := catalog.PickPasted(r.value("json"), r.form.Get("server"))
	if err != nil {
		return err
	}
	if command := server.Connection.Command; len(command) > 0 {
		err = r.clerk().MayRun(command)
	}
	if r.readService(&server.Connection); err == nil {
		err = r.draft(server.Shape)
	}
	if err != nil {
		return at("json", err)
	}
	e, err := r.examine("json")
	if err != nil {
		return err
	}
	if err := r.afterCheck(e); err != nil || server.Key == "" && len(server.Values) == 0 {
		return err
	}
	return r.connectPasted(accounts.Credentials{Secret: server.Key, Values: server.Values})
}

// connectPasted makes the pasted credentials the person's own account, as sharing the integration must not share them.
func (r *request) connectPasted(given accounts.Credentials) error {
	r.form.Set(backField, r.next)
	for field, value := range connect.Typed(r.source.Connection, given) {
		r.form.Set(field, value)
	}
	err := addAccount(r)
	if refusal, refused := errors.AsType[*locales.Error](err); refused {
		r.say(ui.Bad, locales.T("wizard.pasted_key", "Cause", refusal.Text))
		return nil
	}
	return err
}

func signInStep(r *request) error {
	if isREST(r.source.Integration) {
		return apiSignInStep(r)
	}
	auth := r.source.Connection.Auth
	if detected := models.AuthType(r.Query.Get("detected")); auth.Type == models.NoAuth && slices.Contains(authTypes, detected) {
		auth = models.NewAuth(detected, "", nil)
	}
	return r.render(r.T("wizard.add", "Title", r.source.Title), func() templ.Component { return signInPage(r, auth) })
}

func chooseSignIn(r *request) error {
	err := r.change(func(tx *models.Tx, of *models.Integration) error {
		c := of.Connection
		if of.IsSuite() {
			return r.enterApp(tx, of)
		}
		if err := cmp.Or(r.readAuth(&c), r.addFurtherKeys(&c)); err != nil {
			return err
		}
		after, _, err := catalog.Put(tx, of.Name, nil, func(i *models.Integration) { i.Connection = c })
		if err == nil && signsIn(after) {
			err = r.enterApp(tx, after)
		}
		return err
	})
	if err = cmp.Or(err, r.load(r.source.ID)); err != nil {
		return err
	}
	if r.next = r.step(either(r.source.Kind == models.MicrosoftKind, "consent", "account")); !r.source.Connection.NeedsAccount() || r.form.Has("later") {
		return finish(r)
	}
	if signsIn(r.source.Integration) {
		_, err = r.SetUpSignIn(r.ctx, r.actor, r.source.Integration, false)
	}
	return at(either(errors.Is(err, oauth.ErrNeedsApp), "client_id", "auth"), err)
}

func accountStep(r *request) error {
	holding, err := access.HoldingIn(r.scope, r.actor, r.source.Integration, r.source.Reach)
	if err != nil {
		return err
	}
	return r.render(r.T("wizard.add", "Title", r.source.Title), func() templ.Component { return accountStepPage(r, holding) })
}

func finish(r *request) error {
	r.next = addressOf(r.source.Integration, "access")
	added, err := r.clerk().Finish(r.source.Integration)
	switch {
	case err != nil:
	case added.AwaitsConsent() || !added.TakesSignIns():
		r.say(ui.Good, locales.T("wizard.added_unready", "Title", added.Title))
	case !isREST(added):
		r.say(ui.Good, locales.T("wizard.added", "Title", added.Title))
	case len(r.source.Tools) > 0:
		r.say(ui.Good, locales.T("wizard.added_api", "Title", added.Title))
	default:
		r.next = addressOf(added, "endpoint")
		r.say(ui.Good, locales.T("wizard.added_empty", "Title", added.Title))
	}
	return err
}

func cancel(r *request) error {
	r.next = "/integrations"
	return r.Delete(r.ctx, r.actor, r.source.ID)
}
