package access

import (
	"cmp"
	"slices"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

// Held is an account with its owner, who is nil for the company.
type Held struct {
	*models.Account
	Owner *models.Person
}

// Label names the account in the audit.
func (h Held) Label() accounts.Name { return accounts.Name{Owner: h.Owner, Label: h.Name} }

// standing is all that ties one person to one integration.
type standing struct {
	person      *models.Person
	integration *models.Integration
	// shared is set if the integration itself is shared with the person.
	shared bool
	// own and lent are the person's accounts, and those shared with them.
	own, lent []Held
}

func (s standing) mayConnect() bool {
	return s.shared || s.integration.EditableBy(models.Actor{Person: s.person})
}

func (s standing) usable() []Held {
	usable := slices.DeleteFunc(slices.Clone(s.lent), func(h Held) bool { return h.Owner != nil && !h.Owner.Active })
	if s.mayConnect() {
		usable = append(usable, s.own...)
	}
	return usable
}

func (s standing) sees() bool {
	return s.person.Active && s.integration.Enabled && (s.mayConnect() || len(s.usable()) > 0)
}

// choose picks the account that calls use, or says why there can be none. It
// never passes over a paused account, as the call would then run as someone else.
func (s standing) choose() (account Held, obstacle locales.Text) {
	if !s.integration.Connection.NeedsAccount() {
		return account, obstacle
	}
	usable := s.usable()
	if len(usable) == 0 {
		return account, locales.T("access.no_account", "Integration", s.integration.Title)
	}
	rank := func(h Held) int {
		switch h.OwnerID {
		case s.person.ID:
			return 0
		case "":
			return 1
		}
		return 2
	}
	account = slices.MinFunc(usable, func(a, b Held) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.ID, b.ID)) })
	if account.Address != s.integration.Connection.Address() {
		obstacle = locales.T("access.paused", "Integration", s.integration.Title)
	}
	return account, obstacle
}
