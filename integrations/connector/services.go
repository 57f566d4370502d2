package connector

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/egress/hostlist"
	"errand/locales"
	"errand/models"
)

const mostServices, mostBackups, mostPickers, longestHost = 500, 4, 200, 253

// Services returns all of a workspace's.
func Services(scope models.Scope) ([]*models.Service, error) {
	return models.List[models.Service](scope.All().Order("name"))
}

// FindService returns the one with a name, or nil.
func FindService(scope models.Scope, name string) (*models.Service, error) {
	return models.Optional[models.Service](scope.Where("name = ?", tidy(name)))
}

// PutService lets an admin add or change a service, and returns what that costs people.
// To the accounts of its integrations, another host or port is another address.
func PutService(tx *models.Tx, name string, edit func(*models.Service)) (change models.Change, effects []locales.Text, err error) {
	if !tx.Actor.IsAdmin() {
		return change, nil, errAdminsOnly
	}
	before, err := FindService(tx.Scope, name)
	if err != nil {
		return change, nil, err
	}
	after := *cmp.Or(before, &models.Service{Name: tidy(name)})
	edit(&after)
	after.Host = hostlist.Canonical(strings.Trim(strings.TrimSpace(after.Host), "[]"))
	after.Pickers = slices.Compact(slices.Sorted(slices.Values(after.Pickers)))
	if err := cmp.Or(check(&after), settleConnectors(tx, &after)); err != nil {
		return change, nil, err
	}
	if before == nil {
		var count int64
		if err := tx.All().Model(&after).Count(&count).Error; err != nil || count >= mostServices {
			return change, nil, cmp.Or(err, locales.E("service.too_many", "Limit", mostServices))
		}
	}
	detail := after.Via().Target + " (" + strings.Join(after.Connectors, ", ") + ")"
	if change, err = models.Put(tx, "service", models.AuditEvent{Subject: after.Name, Detail: detail}, before, &after); err != nil || len(change.Fields) == 0 {
		return change, nil, err
	}
	users, err := Users(tx.Scope, after.Name)
	for _, of := range users {
		more, err := catalog.Reconfigure(tx, of, nil, func(*models.Tx, *models.Integration) error { return nil })
		if err != nil {
			return change, nil, err
		}
		effects = append(effects, more...)
	}
	return change, effects, err
}

func check(s *models.Service) error {
	address, notAnAddress := netip.ParseAddr(s.Host)
	switch {
	case !validName.MatchString(s.Name):
		return catalog.Blame("name", locales.E("catalog.bad_name", "Name", s.Name))
	case s.Name == models.Public:
		return catalog.Blame("name", locales.E("service.reserved_name"))
	case !slices.Contains(models.Protocols, s.Protocol):
		return catalog.Blame("protocol", locales.E("service.bad_protocol"))
	case len(s.Host) > longestHost || address.Zone() != "" || notAnAddress != nil && !hostlist.IsName(s.Host):
		return catalog.Blame("host", locales.E("service.bad_host"))
	case s.Port < 1 || s.Port > 65535:
		return catalog.Blame("port", locales.E("service.bad_port"))
	case len(s.Pickers) > mostPickers:
		return catalog.Blame("pickers", locales.E("service.too_many_pickers", "Limit", mostPickers))
	}
	return nil
}

func settleConnectors(tx *models.Tx, s *models.Service) error {
	if len(s.Connectors) == 0 || len(s.Connectors) > mostBackups {
		return catalog.Blame("connectors", locales.E("service.bad_connectors", "Limit", mostBackups))
	}
	var names []string
	for _, name := range s.Connectors {
		c, err := models.Optional[models.Connector](tx.Where("name = ?", tidy(name)))
		if c == nil {
			return cmp.Or(err, catalog.Blame("connectors", locales.E("connector.unknown", "Name", name)))
		}
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	s.Connectors = names
	return nil
}

// Users returns the integrations that go through a service, drafts among them.
func Users(scope models.Scope, service string) ([]*models.Integration, error) {
	likely, err := models.List[models.Integration](scope.Where("connection LIKE ?", `%"service":"`+service+`"%`).Order("name"))
	return slices.DeleteFunc(likely, func(of *models.Integration) bool { return of.Connection.Via.Service != service }), err
}

// RemoveService lets an admin remove one that no integration uses.
func RemoveService(tx *models.Tx, name string) error {
	if !tx.Actor.IsAdmin() {
		return errAdminsOnly
	}
	s, err := FindService(tx.Scope, name)
	if s == nil {
		return cmp.Or(err, models.ErrNotFound)
	}
	users, err := Users(tx.Scope, s.Name)
	if err != nil {
		return err
	}
	for _, of := range users {
		if of.DraftUntil == 0 {
			return locales.E("service.in_use", "Name", s.Name, "Integration", of.Title)
		}
		if err := cmp.Or(tx.All().Delete(of).Error, tx.Audit(of.Event("draft.removed", ""))); err != nil {
			return err
		}
	}
	return cmp.Or(tx.All().Delete(s).Error, tx.Reconfigured(event("service.removed", s.Name)))
}

// ParsePickers reads audiences as people write them.
func ParsePickers(scope models.Scope, typed []string) (ids []models.ID, err error) {
	if len(typed) > mostPickers {
		return nil, catalog.Blame("pickers", locales.E("service.too_many_pickers", "Limit", mostPickers))
	}
	for _, name := range typed {
		if strings.TrimSpace(name) == "" {
			continue
		}
		audience, err := access.ParseAudience(scope, name)
		if err != nil {
			return nil, catalog.Blame("pickers", err)
		}
		ids = append(ids, audience.ID)
	}
	return ids, nil
}

// PickersOf spells the services' pickers, by the services' names. A group that has gone is left out.
func PickersOf(scope models.Scope, services ...*models.Service) (map[string][]string, error) {
	ids, names := map[models.ID]bool{}, map[string][]string{}
	for _, s := range services {
		for _, id := range s.Pickers {
			ids[id] = true
		}
	}
	audiences, err := access.Audiences(scope, slices.Collect(maps.Keys(ids)))
	for _, s := range services {
		for _, id := range s.Pickers {
			if audience, known := audiences[id]; known {
				names[s.Name] = append(names[s.Name], audience.Name)
			}
		}
		slices.Sort(names[s.Name])
	}
	return names, err
}
