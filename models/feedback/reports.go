package feedback

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"errand/locales"
	"errand/models"
)

const (
	longestNote = 2000
	longestLine = 20_000
	// mostOpen keeps one person from burying the others' reports.
	mostOpen = 20
)

// File stores the actor's report of a turn's answer.
func File(tx *models.Tx, turn models.ID, report *models.Report) error {
	report.ID, report.PersonID = models.DeriveID("report", string(turn)), tx.Actor.Person.ID
	if report.Note = strings.TrimSpace(strings.ReplaceAll(report.Note, "\x00", "")); utf8.RuneCountInString(report.Note) > longestNote {
		return locales.E("rule.too_long", "Field", locales.T("feedback.note"), "Limit", longestNote)
	}
	var open int64
	if err := tx.Where("person_id = ?", report.PersonID).Model(&models.Report{}).Count(&open).Error; err != nil || open >= mostOpen {
		return cmp.Or(err, locales.E("feedback.too_many", "Limit", mostOpen))
	}
	for at, line := range report.Lines {
		if cut := fmt.Sprintf("%.*s", longestLine, line.Text); cut != line.Text {
			report.Lines[at].Text = cut + " […]"
		}
	}
	if added, err := models.InsertNew(tx, report); !added {
		return cmp.Or(err, locales.E("feedback.already_reported"))
	}
	return audit(tx, "answer.reported", Filed{report, tx.Actor.Person})
}

// Filed is a report with its person.
type Filed struct {
	*models.Report
	By *models.Person
}

func audit(tx *models.Tx, event string, report Filed) error {
	return tx.Audit(models.AuditEvent{Event: event, Subject: report.By.Email, Detail: string(report.ID), Outcome: string(models.Done)})
}

// Oldest returns the reports that have waited longest, without what they say.
func Oldest(scope models.Scope) (all []Filed, err error) {
	const most = 500
	reports, err1 := models.List[models.Report](scope.All().Omit("lines", "note").Order("created_at, id").Limit(most))
	var ids []models.ID
	for _, report := range reports {
		ids = append(ids, report.PersonID)
	}
	persons, err2 := models.List[models.Person](scope.Where("id IN ?", ids))
	for _, report := range reports {
		for _, person := range persons {
			if person.ID == report.PersonID {
				all = append(all, Filed{report, person})
			}
		}
	}
	return all, errors.Join(err1, err2)
}

// Check says why the actor cannot open a report.
func Check(scope models.Scope, actor models.Actor, id models.ID) error {
	if !actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	_, err := models.One[models.Report](scope.Where("id = ?", id).Select("id"))
	return err
}

func get(tx *models.Tx, id models.ID) (report Filed, err error) {
	if !tx.Actor.IsAdmin() {
		return report, locales.E("rule.admins_only")
	}
	if report.Report, err = models.Lock[models.Report](tx, id); err == nil {
		report.By, err = models.Get[models.Person](tx.Scope, report.PersonID)
	}
	return report, err
}

// Read gives an admin a report, and audits that look.
func Read(tx *models.Tx, id models.ID) (Filed, error) {
	report, err := get(tx, id)
	if err != nil {
		return report, err
	}
	return report, audit(tx, "report.read", report)
}

// Close lets an admin delete a report that is dealt with.
func Close(tx *models.Tx, id models.ID) error {
	report, err := get(tx, id)
	if err != nil {
		return err
	}
	return errors.Join(tx.All().Delete(report.Report).Error, audit(tx, "report.closed", report))
}

// Forget deletes the reports of a thread whose conversation is being deleted.
func Forget(tx *models.Tx, thread models.ID) error {
	return tx.Where("thread_id = ?", thread).Delete(&models.Report{}).Error
}
