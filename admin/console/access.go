package console

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/assignments"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func accessPages() []page {
	return []page{
		{"/integrations/:id/access", users, accessTab, editorsOnly(map[string]handler{
			"role": setRole, "owner": changeOwner, "nudge": only(admins, nudge), "app": saveApp, "register": registerAgain,
			"assign_note": only(admins, saveText("assign_note", func(i *models.Integration) *string { return &i.AssignNote })),
		})},
		{"/integrations/:id/people", editors, pickAudiences, map[string]handler{"role": setRole}},
	}
}

func (r *request) roster() access.Roster {
	return access.Roster{Scope: r.scope, Viewer: r.actor, Of: r.source.Integration}
}

// accessFacts is all that the Access tab shows.
type accessFacts struct {
	seats, members []access.Seat
	more           bool
	blocks         []access.Block
	named          bool
	reminders      map[models.ID]assignments.Standing
	// connected and assigned count people.
	connected, assigned int64
	holding, company    access.Holding
	// unshared are the company's accounts that nobody can use yet.
	unshared []accounts.Held
}

func accessTab(r *request) error {
	var f accessFacts
	var errs [9]error
	of, roster, group, paging := r.source.Integration, r.roster(), models.ID(r.Query.Get("group")), r.Paging()
	var connected models.IDSet
	connected, errs[8] = roster.Connected()
	f.blocks, errs[0] = roster.Blocks(connected)
	if slices.ContainsFunc(f.blocks, func(b access.Block) bool { return b.ID == group }) {
		f.members, f.more, errs[1] = roster.Seats(group, paging)
		f.seats, _, errs[2] = roster.Seats("", models.Paging{Search: paging.Search})
	} else {
		f.seats, f.more, errs[1] = roster.Seats("", paging)
	}
	f.holding, errs[3] = access.HoldingIn(r.scope, r.actor, of, r.source.Reach)
	if r.edits() {
		if len(f.blocks) == 0 { // only then does the page need it
			f.named, errs[4] = roster.AnyNamed()
		}
		f.company = f.holding
		f.company.Held, f.unshared, errs[5] = roster.Company()
		f.connected, f.assigned, errs[6] = assignments.Tally(r.scope, of, connected)
		f.reminders, errs[7] = r.reminders(slices.Concat(f.seats, f.members))
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.render(of.Title, func() templ.Component { return accessPage(r, f) })
}

func (r *request) reminders(seats []access.Seat) (map[models.ID]assignments.Standing, error) {
	ids, found := []models.ID{r.Viewer.ID}, map[models.ID]assignments.Standing{}
	for _, seat := range seats {
		ids = append(ids, seat.Person.ID)
	}
	standings, err := assignments.StandingsOf(r.scope, r.source.Integration, ids)
	for _, standing := range standings {
		if standing.Pending() || standing.State == assignments.Declined {
			found[standing.Person.ID] = standing
		}
	}
	return found, err
}

func (r *request) whoSeesIt(f accessFacts) string {
	switch {
	case !r.edits():
		return r.T("access.yours_only")
	case len(f.blocks) > 0 && f.blocks[0].ID == models.Everyone:
		return r.T("access.seen_by_everyone")
	case len(f.blocks) == 0 && !f.named:
		return r.T("access.seen_by_editors")
	}
	return r.T("access.seen_by_listed")
}

func (r *request) audienceName(a access.Audience) string {
	if a.ID == models.Everyone {
		return r.T("access.everyone")
	}
	return strings.TrimPrefix(a.Name, access.GroupPrefix)
}

func pickAudiences(r *request) error {
	there, err1 := r.roster().SharedWith()
	there[r.source.OwnerID] = true
	var choices []choice
	if r.actor.IsAdmin() {
		choices = append(choices, choice{models.Everyone, r.T("access.everyone"), r.T("access.everyone_help"), there[models.Everyone]})
	}
	groups, err2 := people.Groups(r.scope)
	for _, group := range groups {
		choices = append(choices, choice{group.ID, group.Name, r.T("groups.group"), there[group.ID]})
	}
	choices, err3 := r.withPeople(choices, there)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	return r.render(r.T("access.add"), func() templ.Component { return pickerPage(r, choices) })
}

func (r *request) withPeople(choices []choice, there map[models.ID]bool) ([]choice, error) {
	persons, err := people.Directory(r.scope, "", -1)
	choices = slices.Grow(choices, len(persons))
	for _, person := range persons {
		c := choice{person.ID, person.Name, person.Email, there[person.ID]}
		if c.name == "" {
			c.name, c.detail = c.detail, ""
		}
		choices = append(choices, c)
	}
	return choices, err
}

// setRole shares, assigns or removes. Only assigning asks first, as it writes to people.
func setRole(r *request) error {
	role := assignments.Role(r.value("role"))
	found, err := access.Audiences(r.scope, r.ids("who"))
	if !slices.Contains(r.ids("who"), models.Everyone) {
		delete(found, models.Everyone)
	}
	if err != nil || len(found) == 0 || role != assignments.Nothing && role != assignments.Shared && role != assignments.Assigned {
		return cmp.Or(err, locales.E("access.pick_somebody"))
	}
	if !strings.HasSuffix(r.Path, "/access") {
		r.next = addressOf(r.source.Integration, "access")
	}
	return r.change(func(tx *models.Tx, of *models.Integration) error {
		added, err := assignments.Set(tx, of, slices.Collect(maps.Values(found)), role)
		if err != nil || len(added) == 0 {
			return err
		}
		return r.confirm(question{title: locales.T("access.assign_title", "Title", of.Title), button: locales.T("access.assign"), effects: []locales.Text{assignments.WillRemind(of.Title, added)}})
	})
}

func changeOwner(r *request) error {
	heir, err := people.ByEmail(r.scope, r.value("email"))
	if err != nil {
		return at("email", err)
	}
	r.say(ui.Good, locales.T("access.owner_changed", "Name", heir.Called()))
	return r.change(func(tx *models.Tx, of *models.Integration) error {
		return at("email", access.ChangeOwner(tx, of, heir))
	})
}

func nudge(r *request) error {
	return r.change(func(tx *models.Tx, of *models.Integration) error {
		count, err := assignments.Nudge(tx, of)
		r.say(ui.Good, locales.T("assignments.nudged", "Count", count))
		return err
	})
}

func app(of *models.Integration) string {
	return digest(of.SignIn.ClientID) + digest(of.Connection.Auth.Quirks)
}

func saveApp(r *request) error {
	return r.reconfigure(nil, func(tx *models.Tx, of *models.Integration) error {
		if err := r.unchanged("client_id", app(of), of.SignIn.ClientID); err != nil {
			return err
		}
		quirks := models.Quirks{NoResource: r.form.Has("no_resource"), SkipPKCECheck: r.form.Has("skip_pkce_check")}
		if scopes := strings.Fields(strings.ReplaceAll(r.value("scopes"), ",", " ")); len(scopes) > 0 {
			quirks.Scopes = scopes
		}
		for line := range strings.Lines(r.value("authorize_params")) {
			name, value, paired := strings.Cut(line, "=")
			if !paired && strings.TrimSpace(line) != "" {
				return at("authorize_params", locales.E("run.not_a_pair", "Word", strings.TrimSpace(line)))
			} else if paired && quirks.AuthorizeParams == nil {
				quirks.AuthorizeParams = map[string]string{}
			}
			if paired {
				quirks.AuthorizeParams[strings.TrimSpace(name)] = strings.TrimSpace(value)
			}
		}
		of.Connection.Auth.Quirks = quirks
		_, err := catalog.EnterApp(tx, of, r.value("client_id"), r.value("client_secret"))
		return err
	})
}

func authorizeParams(quirks models.Quirks) (lines string) {
	for _, name := range slices.Sorted(maps.Keys(quirks.AuthorizeParams)) {
		lines += name + "=" + quirks.AuthorizeParams[name] + "\n"
	}
	return lines
}

func registerAgain(r *request) error {
	r.say(ui.Good, locales.T("desk.reregistered", "Integration", r.source.Title))
	return r.clerk().RegisterAgain(r.source.Integration, func(effects []locales.Text) error {
		return r.confirm(question{title: locales.T("app.register"), button: locales.T("app.register"), effects: effects})
	})
}
