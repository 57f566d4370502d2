package console

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"errand/admin/attention"
	"errand/admin/ui"
	"errand/integrations/access"
	"errand/integrations/templates"
	"errand/models"
	"errand/models/usage"
)

func homePages() []page {
	return []page{
		{"/", anyone, home, map[string]handler{"dismiss": only(admins, dismissRequests)}},
		{"/setup", admins, showChecklist, nil},
	}
}

func home(r *request) error {
	if !r.actor.IsAdmin() {
		r.Path = "/integrations"
		return overview(r)
	}
	matters, err1 := attention.Gather(r.scope, r.Templates)
	days, err2 := usage.ByDay(r.scope, r.Zone)
	tasks, err3 := r.checklist()
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	matters, more := models.Cut(matters, r.Paging())
	return r.render(r.T("nav.home"), func() templ.Component {
		return homePage(r, matters, more, days, len(slices.DeleteFunc(tasks, func(t task) bool { return t.done })))
	})
}

func matterAddress(m attention.Matter) string {
	switch m.Kind {
	case attention.Requested:
		return "/add/template/" + m.Subject
	case attention.PendingLink:
		return "/people/" + m.Subject
	case attention.Failing, attention.Unvetted:
		return "/integrations/" + m.Subject + "/general"
	case attention.ChangedTools:
		return "/integrations/" + m.Subject + "/tools"
	}
	return "/integrations/" + m.Subject + "/access"
}

func (r *request) bars(days []usage.Day, of func(models.Totals) int64) (bars []ui.Bar) {
	layout := r.T("format.day")
	for _, day := range days {
		bars = append(bars, ui.Bar{Label: day.Date.Format(layout), Value: of(day.Totals)})
	}
	return bars
}

func dismissRequests(r *request) error {
	return r.write(func(tx *models.Tx) error { return templates.Dismiss(tx, r.value("template")) })
}

// task is one step of the first run.
type task struct {
	name, address string
	done          bool
}

func (r *request) checklist() ([]task, error) {
	address, err1 := r.Setup.AddressState(r.ctx, r.actor)
	slack, err2 := r.Setup.SlackState(r.ctx, r.actor)
	shared, err3 := access.AnyShared(r.scope)
	sharing, stocks := "/integrations", r.view.Stocks()
	if len(stocks) > 0 {
		sharing = addressOf(stocks[0].Integration, "access")
	}
	return []task{
		{"address", "/settings/address", address.Checked},
		{"model", "/settings/model", r.Setup.Model(r.scope.Workspace) != nil},
		{"slack", "/settings/slack", slack.FirstEvent != 0},
		{"integration", "/integrations", len(stocks) > 0},
		{"share", sharing, shared},
	}, errors.Join(err1, err2, err3)
}

func showChecklist(r *request) error {
	tasks, err := r.checklist()
	if err != nil {
		return err
	}
	return r.render(r.T("checklist.title"), func() templ.Component { return checklistPage(r, tasks) })
}
