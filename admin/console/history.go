package console

import (
	"strings"

	"github.com/a-h/templ"

	"errand/admin/manage"
	"errand/models"
)

func historyTab(r *request) error {
	calls, found, err := r.clerk().History(r.source.Integration, r.auditFilter(), models.ID(r.Query.Get("before")))
	if err != nil {
		return err
	}
	return r.render(r.source.Title, func() templ.Component { return historyPage(r, calls, found) })
}

// testOf returns where a past call's tool can be tested, if it is still there.
func (r *request) testOf(call manage.Past) string {
	for _, tool := range r.source.Tools {
		if tool.Handle == call.Tool {
			return testAddress(r.source.Integration, tool.Name)
		}
	}
	return ""
}

func (r *request) madeBy(call manage.Past) string {
	if call.Maker == "" {
		return call.Via
	}
	return strings.TrimSuffix(r.T("history.by."+string(call.Maker))+" · "+call.Via, " · ")
}
