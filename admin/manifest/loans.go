package manifest

import (
	"errors"
	"reflect"

	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/yamlfile"
)

// passing is a loan that a borrower has passed on. It waits until the share that it comes from is in place.
type passing struct {
	account accounts.Held
	loan    access.Loan
	by      *models.Person
	what    locales.Text
}

func (a *application) shareAccount(h accounts.Held, what locales.Text, specs, stored []Loan, list yamlfile.Spot) (changed bool, err error) {
	workspace, err := a.workspace()
	if err != nil {
		return false, err
	}
	var loans []access.Loan
	for index, spec := range specs {
		loan, err := a.loan(spec, workspace)
		switch {
		case err != nil:
		case spec.PassedOnBy == "":
			loans = append(loans, loan)
		case among(stored, spec):
		case !a.Actor.Operator:
			err = errOperatorOnly
		default:
			var by *models.Person
			by, err = people.ByEmail(a.tx.Scope, spec.PassedOnBy)
			a.passings = append(a.passings, passing{h, loan, by, what})
		}
		if err != nil {
			return false, list.Item(index).Blame(err)
		}
	}
	changed, err = access.ShareAccount(a.tx, h, loans)
	return changed, list.Blame(err)
}

func (a *application) loan(spec Loan, in *models.Workspace) (loan access.Loan, err error) {
	if spec.Tools != nil && len(spec.Tools) == 0 {
		return loan, locales.E("manifest.no_tools_listed")
	}
	loan.Terms = models.Terms{PassOn: spec.Role == passOn, ReadsOnly: spec.ReadsOnly, Tools: spec.Tools}
	if loan.Audience, err = access.ParseAudience(a.tx.Scope, spec.With); err == nil && spec.Until != "" {
		loan.Terms.EndsAt, err = access.ParseEnd(spec.Until, new(models.Person).Zone(in))
	}
	return loan, err
}

// applyPassings only warns of a loan whose source has ended, as an export may be older than that.
func (a *application) applyPassings(*File) error {
	for _, p := range a.passings {
		var changed bool
		err := a.tx.Try(func() (err error) {
			changed, err = a.passOn(p)
			return err
		})
		if _, refused := errors.AsType[*locales.Error](err); refused {
			a.warn(locales.T("manifest.not_passed_on", "What", p.what, "Email", p.by.Email, "Audience", p.loan.Name))
		} else if err != nil {
			return err
		}
		a.report(p.what, models.Change{}, map[string]bool{"share": changed})
	}
	return nil
}

// passOn acts for the borrower, as --as does.
func (a *application) passOn(p passing) (changed bool, err error) {
	a.tx.Actor.Person = p.by
	defer func() { a.tx.Actor = a.Actor }()
	if p.account.KeptBy(a.tx.Actor, p.account.Of) { // a keeper's loan would be bound by no source
		return false, locales.E("access.may_not_pass_on")
	}
	before, err1 := access.Loans(a.tx.Scope, a.Actor, p.account)
	if err := access.Lend(a.tx, p.account, p.loan); err != nil {
		return false, err
	}
	after, err2 := access.Loans(a.tx.Scope, a.Actor, p.account)
	return !reflect.DeepEqual(before, after), errors.Join(err1, err2)
}
