package accounts

import (
	"slices"
	"strings"

	"errand/locales"
	"errand/models"
)

// SameHost reports whether going from a to b changes no more than a path, and adds no origin.
// Behind another service, the same name is another host.
// Two command lines are the same host if they differ in no more than their settings.
func SameHost(a, b string) bool {
	if a == b || sameProgram(a, b) {
		return true
	}
	viaA, a := models.CutVia(a)
	viaB, b := models.CutVia(b)
	was, now := origins(a), origins(b)
	return viaA == viaB && was[0] != "" && was[0] == now[0] && !slices.ContainsFunc(now, func(origin string) bool { return !slices.Contains(was, origin) })
}

func origins(address string) (all []string) {
	for part := range strings.SplitSeq(address, models.AddressSeparator) {
		all = append(all, models.OriginOf(part))
	}
	return all
}

// Follow takes along to an integration's new address the accounts that saving
// it confirms. All others wait for their keepers.
func Follow(tx *models.Tx, of *models.Integration, from string) error {
	var editor models.ID = "nobody"
	if tx.Actor.Person != nil {
		editor = tx.Actor.Person.ID
	}
	owners := []models.ID{editor}
	if SameHost(from, of.Connection.Address()) {
		owners = append(owners, "")
	} else if of.Connection.Auth.Type == models.OAuth {
		return nil
	}
	return tx.Where("integration_id = ? AND address = ? AND owner_id IN ?", of.ID, from, owners).Model(&models.Account{}).UpdateColumn("address", of.Connection.Address()).Error
}

// mayMove reports whether a keeper's word is enough to send the account to the present address.
func (h Held) mayMove(actor models.Actor) bool {
	return h.OwnerID != "" || actor.IsAdmin() || SameHost(h.Address, h.Of.Connection.Address())
}

// ConfirmAddress lets a keeper agree to the address that they were shown.
func ConfirmAddress(tx *models.Tx, h Held, shown string) error {
	switch {
	case !h.KeptBy(tx.Actor, h.Of):
		return locales.E("rule.keepers_only")
	case !h.mayMove(tx.Actor):
		return locales.E("rule.admins_only")
	case shown != h.Of.Connection.Address() || h.Hindrance().Need != models.NeedConfirmation:
		return locales.E("accounts.card_outdated")
	}
	h.Address = shown
	event := h.Event("account.address_confirmed")
	event.Detail = shown
	if err := models.Save(tx, h.Account, "address"); err != nil {
		return err
	}
	if err := tx.Reconfigured(event); err != nil {
		return err
	}
	return Ready(tx, h, locales.T("accounts.address_confirmed", "Integration", h.Of.Title))
}

// Consequences says what a change has newly done to an integration's accounts, given Hindered from before it.
func Consequences(tx *models.Tx, of *models.Integration, before map[models.Need]int) (texts []locales.Text, err error) {
	after, err := Hindered(tx, of)
	if count := after[models.NeedConfirmation]; count > before[models.NeedConfirmation] {
		texts = append(texts, locales.T("manifest.paused", "Name", of.Name, "Count", count))
	}
	if count := after[models.NeedRenewal]; count > before[models.NeedRenewal] {
		texts = append(texts, locales.T("manifest.signed_out", "Name", of.Name, "Count", count))
	}
	return texts, err
}

// Hindered counts an integration's accounts by what their keepers must do.
func Hindered(tx *models.Tx, of *models.Integration) (map[models.Need]int, error) {
	all, err := models.List[models.Account](tx.Where("integration_id = ?", of.ID))
	counts := map[models.Need]int{}
	for _, account := range all {
		need := Held{Account: account, Of: of}.Hindrance().Need
		if held, err := Unseal(tx.Store(), account.Row, account.Sealed); err != nil {
			return nil, err
		} else if held.Check(of.Connection) != nil {
			need = models.NeedRenewal
		}
		counts[need]++
	}
	delete(counts, "")
	return counts, err
}
