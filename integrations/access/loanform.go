package access

import (
	"slices"
	"time"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// LoanForm is a share of an account as somebody asks for it.
type LoanForm struct {
	Who, Until        string
	PassOn, ReadsOnly bool
	// Tools is nil for all of them.
	Tools []string
}

// Read checks the form against an integration's tools. A refusal names the field "who", "tools" or "until".
func (f LoanForm) Read(scope models.Scope, tools []*Tool, zone *time.Location) (loan Loan, err error) {
	loan.Terms = models.Terms{PassOn: f.PassOn, ReadsOnly: f.ReadsOnly, Tools: f.Tools}
	if loan.Audience, err = ParseAudience(scope, f.Who); err != nil {
		return loan, catalog.Blame("who", err)
	}
	if f.Tools != nil && len(f.Tools) == 0 {
		return loan, catalog.Blame("tools", locales.E("account.pick_tools"))
	}
	for _, name := range f.Tools {
		if !slices.ContainsFunc(tools, func(tool *Tool) bool { return tool.Name == name }) {
			return loan, catalog.Blame("tools", noToolNamed(tools, name))
		}
	}
	if f.Until != "" {
		loan.Terms.EndsAt, err = ParseFutureEnd(f.Until, zone)
	}
	return loan, catalog.Blame("until", err)
}
