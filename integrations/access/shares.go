package access

import (
	"slices"
	"strings"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// GroupPrefix marks a group among audiences as people write them.
const GroupPrefix = "group:"

// Audience is a person, a group or everyone.
type Audience struct {
	ID   models.ID
	Name string
}

// ParseAudience reads "everyone", "group:NAME" or an email.
func ParseAudience(scope models.Scope, typed string) (Audience, error) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	prefix, name, _ := strings.Cut(typed, ":")
	switch isGroup := strings.TrimSpace(prefix)+":" == GroupPrefix; {
	case typed == string(models.Everyone), isGroup && strings.TrimSpace(name) == string(models.Everyone):
		return Audience{ID: models.Everyone, Name: string(models.Everyone)}, nil
	case isGroup:
		group, err := people.GroupByName(scope, name)
		if err != nil {
			return Audience{}, err
		}
		return Audience{ID: group.ID, Name: GroupPrefix + group.Name}, nil
	case !strings.Contains(typed, "@"):
		return Audience{}, locales.E("access.bad_audience", "Audience", typed)
	}
	person, err := people.ByEmail(scope, typed)
	if err != nil {
		return Audience{}, err
	}
	return Audience{ID: person.ID, Name: person.Email}, nil
}

// ShareIntegration lets an editor say who may use an integration with an account of their own.
func ShareIntegration(tx *models.Tx, integration *models.Integration, with []Audience) (changed bool, err error) {
	if !integration.EditableBy(tx.Actor) {
		return false, locales.E("rule.editors_only")
	}
	return setShares(tx, integration, "", with, models.AuditEvent{Event: "integration.shared"})
}

// ShareAccount lets a keeper say who may work through an account.
func ShareAccount(tx *models.Tx, of *models.Integration, account *models.Account, name accounts.Name, with []Audience) (changed bool, err error) {
	if !account.KeptBy(tx.Actor, of) {
		return false, locales.E("rule.keepers_only")
	}
	return setShares(tx, of, account.ID, with, models.AuditEvent{Event: "account.shared", Account: name.String()})
}

func setShares(tx *models.Tx, of *models.Integration, account models.ID, with []Audience, event models.AuditEvent) (bool, error) {
	have, err := models.List[models.Share](tx.Where("integration_id = ? AND account_id = ?", of.ID, account))
	if err != nil {
		return false, err
	}
	var want []models.ID
	var names []string
	for _, audience := range with {
		want, names = append(want, audience.ID), append(names, audience.Name)
	}
	wasOpen := slices.ContainsFunc(have, func(s *models.Share) bool { return s.Audience == models.Everyone })
	if wasOpen != slices.Contains(want, models.Everyone) && !tx.Actor.IsAdmin() {
		return false, locales.E("access.everyone_needs_admin")
	}
	changed, err := models.Reconcile(tx, have, func(s *models.Share) models.ID { return s.Audience }, want,
		func(audience models.ID) *models.Share {
			return &models.Share{IntegrationID: of.ID, AccountID: account, Audience: audience}
		})
	if err != nil || !changed {
		return false, err
	}
	event.Subject, event.Detail = of.Name, strings.Join(names, ", ")
	return true, tx.Reconfigured(event)
}
