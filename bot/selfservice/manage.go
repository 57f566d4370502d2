package selfservice

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"errand/bot/commands"
	"errand/bot/message"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

type step func(v Visit, ctx context.Context, h accounts.Held, rest string) (message.Message, error)

// Both languages' words work for everyone.
var steps = map[string]step{
	"": Visit.show, "test": Visit.test, "testen": Visit.test, "default": Visit.choose, "standard": Visit.choose,
	"renew": Visit.renew, "erneuern": Visit.renew, "confirm": Visit.confirm, "bestätigen": Visit.confirm,
	"share": Visit.share, "teilen": Visit.share, "unshare": Visit.unshare, "entziehen": Visit.unshare,
	"give": Visit.give, "übergeben": Visit.give, "remove": Visit.remove, "löschen": Visit.remove,
	"history": Visit.history, "verlauf": Visit.history,
}

func (v Visit) manage(ctx context.Context, command commands.Command, hasModel bool) (m message.Message, mine bool, err error) {
	name, rest := commands.Word(command.Rest)
	word, rest := commands.Word(rest)
	do := steps[strings.ToLower(word)]
	if command.Verb == commands.Disconnect {
		do = map[string]step{"": Visit.remove}[word]
	}
	h, err := access.Named(v.scope(ctx), v.Actor, name)
	integration, _, _ := strings.Cut(strings.ToLower(name), "/")
	switch {
	case name == "":
		return v.markdown(locales.T("desk.help")), true, nil
	case hasModel && !strings.Contains(name, "/") && (do == nil || err != nil && v.View.Source(integration) == nil):
		return m, false, nil // "account Contoso is overdue"
	case err != nil:
		return m, true, err
	case do == nil:
		return v.markdown(locales.T("desk.help")), true, nil
	case command.Verb == commands.Disconnect && h.OwnerID != v.View.Person.ID && !strings.Contains(name, "/"):
		return m, true, locales.E("access.unknown_account", "Name", name)
	}
	m, err = do(v, ctx, h, rest)
	return m, true, err
}

func (v Visit) show(ctx context.Context, h accounts.Held, _ string) (m message.Message, err error) {
	reach, err := access.ReachOf(v.scope(ctx), h.Of, v.View.Person.ID)
	if err != nil {
		return m, err
	}
	loans, err := access.Loans(v.scope(ctx), v.Actor, h)
	m = message.Message{Items: []message.Item{v.item(access.Holding{Of: h.Of, Reach: reach}, h)}, Footer: v.View.Lang().T("desk.accounts_hint")}
	for _, loan := range loans {
		m.Markdown += "- " + message.Plain(v.describe(loan).In(v.View.Lang())) + "\n"
	}
	return m, err
}

func (v Visit) describe(loan access.Loan) locales.Text {
	text := locales.T("desk.loan", "Audience", loan.Name)
	if loan.Terms.ReadsOnly {
		text = locales.Join(text, locales.T("desk.loan_reads"))
	}
	if len(loan.Terms.Tools) > 0 {
		text = locales.Join(text, locales.T("desk.loan_tools", "Tools", strings.Join(loan.Terms.Tools, ", ")))
	}
	if loan.Terms.PassOn {
		text = locales.Join(text, locales.T("desk.loan_pass_on"))
	}
	if loan.Terms.EndsAt != 0 {
		text = locales.Join(text, locales.T("desk.loan_until", "Time", v.View.Clock(loan.Terms.EndsAt)))
	}
	return text
}

func (v Visit) test(ctx context.Context, h accounts.Held, _ string) (message.Message, error) {
	verdict, err := v.Test(ctx, v.Actor, h)
	return v.status(toneOf(verdict.Works), verdict.Text), err
}

func (v Visit) choose(ctx context.Context, h accounts.Held, _ string) (message.Message, error) {
	return v.status(message.Good, locales.T("access.chosen", "Account", h.Label().For(v.View.Person.ID))), v.write(ctx, func(tx *models.Tx) error {
		_, err := access.Choose(tx, h, v.View.Person)
		return err
	})
}

func (v Visit) renew(ctx context.Context, h accounts.Held, _ string) (message.Message, error) {
	return message.Message{}, v.offer(ctx, h.Of, h.Label())
}

// confirm shows the card unless the person has named the address.
func (v Visit) confirm(ctx context.Context, h accounts.Held, address string) (message.Message, error) {
	if address == "" {
		return v.renew(ctx, h, "")
	}
	return v.change(ctx, h, locales.T("accounts.address_confirmed", "Integration", h.Of.Title), func(tx *models.Tx, h accounts.Held) error {
		return accounts.ConfirmAddress(tx, h, address)
	})
}

// change works on the account as it is once nobody else can change it.
func (v Visit) change(ctx context.Context, h accounts.Held, done locales.Text, do func(*models.Tx, accounts.Held) error) (message.Message, error) {
	return v.status(message.Good, done), v.write(ctx, func(tx *models.Tx) error {
		now, err := accounts.Lock(tx, h.ID)
		if err != nil {
			return err
		}
		return do(tx, now)
	})
}

// whom splits off the word that names people.
func whom(text string) (name, rest string) {
	if name, rest = commands.Word(text); slices.Contains([]string{"with", "to", "from", "mit", "an"}, strings.ToLower(name)) {
		return commands.Word(rest)
	}
	return name, rest
}

func (v Visit) share(ctx context.Context, h accounts.Held, rest string) (m message.Message, err error) {
	var loan access.Loan
	name, rest := whom(rest)
	if loan.Audience, err = access.ParseAudience(v.scope(ctx), name); err != nil {
		return m, err
	}
	if loan.Terms, err = v.terms(h, rest); err != nil {
		return m, err
	}
	done := locales.Join(locales.T("desk.account", "Integration", h.Of.Title, "Account", h.For(v.View.Person.ID)), v.describe(loan))
	return v.change(ctx, h, done, func(tx *models.Tx, h accounts.Held) error { return access.Lend(tx, h, loan) })
}

func (v Visit) terms(h accounts.Held, text string) (terms models.Terms, err error) {
	for word := range strings.FieldsSeq(strings.NewReplacer(", ", ",", " = ", "=", "until ", "until=", "bis ", "until=").Replace(text)) {
		switch key, value, _ := strings.Cut(word, "="); strings.ToLower(key) {
		case "reads", "read-only", "lesen":
			terms.ReadsOnly = true
		case "pass-on", "weitergeben":
			terms.PassOn = true
		case "tools", "werkzeuge":
			terms.Tools = strings.Split(value, ",")
			err = v.knownTools(h, terms.Tools)
		case "until", "bis":
			if terms.EndsAt, err = access.ParseEnd(value, v.View.Zone()); err == nil && terms.EndsAt <= models.Now() {
				err = locales.E("desk.past_date", "Value", value)
			}
		default:
			err = locales.E("desk.bad_term", "Word", word)
		}
		if err != nil {
			return terms, err
		}
	}
	return terms, nil
}

func (v Visit) knownTools(h accounts.Held, names []string) error {
	for _, name := range names {
		if source := v.View.SourceByID(h.Of.ID); source == nil || !slices.ContainsFunc(source.Tools, func(t *access.Tool) bool { return t.Name == name || t.Handle == name }) {
			return locales.E("gate.unknown_tool", "Tool", name)
		}
	}
	return nil
}

func (v Visit) unshare(ctx context.Context, h accounts.Held, rest string) (message.Message, error) {
	name, _ := whom(rest)
	from, err := access.ParseAudience(v.scope(ctx), name)
	if err != nil {
		return message.Message{}, err
	}
	return v.change(ctx, h, locales.T("desk.unshared", "Audience", from.Name), func(tx *models.Tx, h accounts.Held) error { return access.TakeBack(tx, h, from) })
}

func (v Visit) give(ctx context.Context, h accounts.Held, rest string) (m message.Message, err error) {
	var heir *models.Person
	if name, _ := whom(rest); !slices.Contains([]string{"company", "firma"}, strings.ToLower(name)) {
		if heir, err = people.ByEmail(v.scope(ctx), name); err != nil {
			return m, err
		}
	}
	return v.change(ctx, h, locales.T("accounts.handed_over"), func(tx *models.Tx, h accounts.Held) error {
		_, err := accounts.HandOver(tx, h, heir)
		return err
	})
}

func (v Visit) remove(ctx context.Context, h accounts.Held, rest string) (message.Message, error) {
	if rest != "" { // "remove ben@example.com" means to unshare
		return v.markdown(locales.T("desk.help")), nil
	}
	said, err := v.Disconnect(ctx, v.Actor, h.ID)
	return v.status(message.Good, said), err
}

func (v Visit) history(ctx context.Context, h accounts.Held, _ string) (message.Message, error) {
	lang := v.View.Lang()
	events, err := accounts.History(v.scope(ctx), v.Actor, h)
	m := message.Message{Title: h.Of.Title + " · " + h.For(v.View.Person.ID).In(lang)}
	for _, event := range events {
		who := cmp.Or(event.Person, "Errand")
		if event.Operator && event.Person == "" {
			who = lang.T("cli.operator")
		}
		what := lang.T("history." + event.Event)
		if event.Detail != "" && event.Event != "account.changed" {
			what += " (" + event.Detail + ")"
		}
		m.Markdown += "- " + message.Plain(v.View.Clock(event.CreatedAt)+" · "+what+" · "+who) + "\n"
	}
	return m, err
}
