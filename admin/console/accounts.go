package console

import (
	"cmp"
	"errors"

	"github.com/a-h/templ"

	"errand/admin/signin"
	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/connect"
	"errand/integrations/prompts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// backField names the page that a button stands on, where that is not the form's own.
const backField = "back"

func accountPages() []page {
	return []page{{"/accounts/:id", holders, accountDetails, map[string]handler{
		"test": testAccount, "renew": renewAccount, "default": chooseAccount, "address": confirmAddress,
		"share": lend, "unshare": takeBack, "give": handOver, "delete": deleteAccount,
	}}}
}

func accountAddress(h accounts.Held, act string) string {
	if act == "" {
		return "/accounts/" + string(h.ID)
	}
	return "/accounts/" + string(h.ID) + "/" + act
}

func signsIn(of *models.Integration) bool { return of.Connection.Auth.Type == models.OAuth }

func (r *request) goBack() { r.next = ui.Local(cmp.Or(r.value(backField), r.Path)) }

func addAccount(r *request) error {
	name := accounts.Name{Owner: r.Viewer, Label: r.value("label")}
	if r.value("owner") == "company" {
		name.Owner = nil
	}
	label, err := accounts.FreeLabel(r.scope, r.source.Integration, name)
	if name.Label = label; err != nil {
		return err
	}
	return r.connect(name)
}

func renewAccount(r *request) error { return r.connect(r.account.Label()) }

// connect starts at once if the form has all that it takes, and else leads to the page that asks for it.
func (r *request) connect(name accounts.Name) error {
	r.goBack()
	prompt, err := r.Offer(r.ctx, r.actor, connect.Asker{Return: r.next}, r.source.Integration, name)
	if err != nil {
		return err
	}
	i, err := r.Invite(r.ctx, r.actor, prompt.ID)
	if err != nil {
		return err
	}
	typed := map[string]string{}
	for _, field := range i.Fields {
		if typed[field.Name] = r.form.Get(field.Name); !r.form.Has(field.Name) {
			r.next = prompts.LinkPath + prompt.Link
			return nil
		}
	}
	browser := signin.Of(r.c).Browser
	next, err := r.Start(r.ctx, i, browser, typed)
	if err != nil || next.Provider != "" {
		return r.leave(next.Provider, err)
	}
	progress, err := r.Progress(r.ctx, next.Attempt, browser)
	if r.say(ui.Good, progress.Result); progress.Step != models.Connected {
		r.next, r.Flash = progressPath+string(next.Attempt), ui.Flash{}
	}
	return err
}

// leave goes to another site by a page of its own, as the console's forms may lead only to the console.
func (r *request) leave(address string, failure error) error {
	if failure != nil {
		return failure
	}
	r.Reload = address
	return r.render(r.T("console.leaving", "Host", hostOf(address)), func() templ.Component { return leavingPage(r, address) })
}

// accountFacts is what an account's page shows besides the account.
type accountFacts struct {
	loans     []access.Loan
	history   []*models.AuditEvent
	audiences []string
	// proposes is set for a company account that an admin has yet to share.
	proposes bool
}

func accountDetails(r *request) (err error) {
	var facts accountFacts
	var err1, err2, err3 error
	facts.loans, err1 = access.Loans(r.scope, r.actor, r.account)
	if r.keeps(r.account) || r.actor.IsAdmin() {
		facts.history, err2 = accounts.History(r.scope, r.actor, r.account)
	}
	facts.audiences, err3 = r.suggestions()
	if facts.proposes = r.account.Owner == nil && len(facts.loans) == 0 && r.actor.IsAdmin(); errors.Join(err1, err2, err3) != nil {
		return errors.Join(err1, err2, err3)
	}
	return r.render(r.account.For(r.Viewer.ID).In(r.Lang), func() templ.Component { return accountPage(r, facts) })
}

// suggestions are the first of the names that a share can take.
func (r *request) suggestions() (names []string, err error) {
	const most = 1000
	if r.Viewer.Guest {
		return nil, nil
	}
	if r.actor.IsAdmin() {
		names = []string{string(models.Everyone)}
	}
	groups, err1 := people.Groups(r.scope)
	for _, group := range groups {
		names = append(names, access.GroupPrefix+group.Name)
	}
	persons, err2 := people.Directory(r.scope, "", most)
	for _, person := range persons {
		names = append(names, person.Email)
	}
	return names, errors.Join(err1, err2)
}

func (r *request) changeAccount(change func(*models.Tx, accounts.Held) error) error {
	r.goBack()
	return r.clerk().ChangeAccount(r.account.ID, change)
}

func testAccount(r *request) error {
	r.goBack()
	verdict, err := r.Test(r.ctx, r.actor, r.account)
	if r.say(ui.Bad, verdict.Text); verdict.Works {
		r.Flash.Tone = ui.Good
	}
	return err
}

func chooseAccount(r *request) error {
	r.say(ui.Good, locales.T("access.chosen", "Account", r.account.For(r.Viewer.ID)))
	return r.changeAccount(func(tx *models.Tx, h accounts.Held) error {
		_, err := access.Choose(tx, h, r.Viewer)
		return err
	})
}

func confirmAddress(r *request) error {
	r.say(ui.Good, locales.T("accounts.address_confirmed", "Integration", r.source.Title))
	return r.changeAccount(func(tx *models.Tx, h accounts.Held) error { return accounts.ConfirmAddress(tx, h, r.value("address")) })
}

func lend(r *request) error {
	form := access.LoanForm{Who: r.value("who"), Until: r.value("until"), PassOn: r.form.Has("pass_on"), ReadsOnly: r.value("covers") == "reads"}
	if r.value("covers") == "tools" {
		form.Tools = append([]string{}, r.form["tools"]...)
	}
	loan, err := form.Read(r.scope, r.source.Tools, r.Zone)
	if blamed, _ := errors.AsType[catalog.FieldError](err); blamed.Field == "who" {
		return r.unknownName("who", err)
	} else if err != nil {
		return err
	}
	r.say(ui.Good, loan.For(r.view))
	return r.changeAccount(func(tx *models.Tx, h accounts.Held) error { return at("who", access.Lend(tx, h, loan)) })
}

func takeBack(r *request) error {
	from, err := access.ParseAudience(r.scope, r.value("who"))
	if err != nil {
		return err
	}
	r.say(ui.Good, locales.T("desk.unshared", "Audience", from.Name))
	return r.changeAccount(func(tx *models.Tx, h accounts.Held) error { return access.TakeBack(tx, h, from) })
}

func handOver(r *request) (err error) {
	var heir *models.Person
	if r.value("to") != "company" {
		if heir, err = people.ByEmail(r.scope, r.value("email")); err != nil {
			return r.unknownName("email", err)
		}
	}
	r.say(ui.Good, locales.T("accounts.handed_over"))
	err = r.changeAccount(func(tx *models.Tx, h accounts.Held) error {
		effects, err := accounts.HandOver(tx, h, heir)
		if err != nil {
			return at("email", err)
		}
		return r.confirm(question{title: locales.T("account.give_title"), button: locales.T("account.give"), effects: effects})
	})
	r.next = "/integrations"
	return err
}

func deleteAccount(r *request) error {
	loans, err := access.Loans(r.scope, r.actor, r.account)
	effects := []locales.Text{locales.T("account.delete_effect", "Integration", r.source.Title, "Account", r.account.For(r.Viewer.ID))}
	if len(loans) > 0 {
		effects = append(effects, locales.T("account.delete_shares", "Count", len(loans)))
	}
	if !r.keeps(r.account) && !r.actor.IsAdmin() {
		return locales.E("rule.keepers_only")
	}
	if err = cmp.Or(err, r.confirm(question{locales.T("account.delete_title"), locales.T("account.delete"), effects, true})); err != nil {
		return err
	}
	said, err := r.Disconnect(r.ctx, r.actor, r.account.ID)
	r.say(ui.Good, said)
	r.next = ui.Local(cmp.Or(r.value(backField), "/integrations"))
	return err
}
