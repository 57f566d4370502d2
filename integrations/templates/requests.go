package templates

import (
	"errors"

	"errand/locales"
	"errand/models"
)

// Request lets a person ask the admins to set a template up.
func Request(tx *models.Tx, template *Template) error {
	added, err := models.InsertNew(tx, &models.TemplateRequest{PersonID: tx.Actor.Person.ID, Template: template.ID})
	if !added {
		return err
	}
	return tx.Audit(models.AuditEvent{Event: "template.requested", Subject: template.ID, Outcome: string(models.Done)})
}

// Dismiss lets an admin close the requests for a template.
func Dismiss(tx *models.Tx, template string) error {
	if !tx.Actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	return errors.Join(
		tx.Where("template = ?", template).Delete(&models.TemplateRequest{}).Error,
		tx.Audit(models.AuditEvent{Event: "template.dismissed", Subject: template, Outcome: string(models.Done)}),
	)
}

// RequestedBy returns the templates that a person has asked for.
func RequestedBy(scope models.Scope, person models.ID) (ids []string, err error) {
	err = scope.Where("person_id = ?", person).Model(&models.TemplateRequest{}).Pluck("template", &ids).Error
	return ids, err
}
