package audit

import (
	"cmp"
	"time"

	"gorm.io/gorm"

	"errand/models"
)

// Filter narrows the records. Empty fields match all.
type Filter struct {
	Person      string
	Integration models.ID
	// Tool is a handle. AnyTool may also lack the integration's prefix.
	Tool, AnyTool string
	Outcome       string
	Search        string
	Since, Until  time.Time
}

// For limits somebody who is no admin to their own records.
func (f Filter) For(reader models.Actor) Filter {
	if !reader.IsAdmin() {
		f.Person = reader.Person.Email
	}
	return f
}

func (f Filter) apply(scope models.Scope) *gorm.DB {
	query := scope.All().Model(&models.AuditEvent{}).Where(&models.AuditEvent{Person: f.Person, IntegrationID: f.Integration, Tool: f.Tool, Outcome: f.Outcome})
	if f.Outcome != "" && f.Outcome != string(models.Done) {
		query = query.Where("outcome <> 'done'") // as the index has it
	}
	if f.AnyTool != "" {
		query = query.Where("tool = ? OR tool = subject || ?", f.AnyTool, "_"+f.AnyTool)
	}
	if !f.Since.IsZero() {
		query = query.Where("id >= ? AND created_at >= ?", models.IDAt(f.Since), f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		query = query.Where("id < ?", models.IDAt(f.Until))
	}
	return models.Containing(query, "event || ' ' || person || ' ' || subject || ' ' || tool || ' ' || account || ' ' || arguments || ' ' || detail", f.Search)
}

// indexed keeps the one condition by which an index narrows the most.
func (f Filter) indexed() Filter {
	only := Filter{Since: f.Since, Until: f.Until}
	switch {
	case f.Person != "":
		only.Person = f.Person
	case f.Tool != "":
		only.Tool = f.Tool
	case f.Outcome != "" && f.Outcome != string(models.Done):
		only.Outcome = f.Outcome
	default:
		only.Integration = f.Integration
	}
	return only
}

// Page is some events, newest first.
type Page struct {
	Events []*models.AuditEvent
	// Next is where older ones go on, if there may be any.
	Next models.ID
	// Searched is set if the page ends early, and says how far back it has looked.
	Searched models.Time
}

// Browse returns the events before an id, or the newest. Where no index serves,
// it looks through a bounded stretch, so that a page is quick however long the audit is.
func Browse(scope models.Scope, filter Filter, before models.ID) (page Page, err error) {
	const stretch = 10_000
	newest := func(f Filter) *gorm.DB { return f.apply(scope).Where("id < ?", cmp.Or(before, "zz")).Order("id DESC") }
	query := newest(filter)
	if filter != filter.indexed() {
		last, err := models.Optional[models.AuditEvent](newest(filter.indexed()).Select("id", "created_at").Offset(stretch))
		if err != nil {
			return page, err
		}
		if last != nil {
			query, page.Next, page.Searched = query.Where("id >= ?", last.ID), last.ID, last.CreatedAt
		}
	}
	events, more, err := models.Page[models.AuditEvent](query, models.Paging{})
	if page.Events = events; more {
		page.Next, page.Searched = events[len(events)-1].ID, 0
	}
	return page, err
}

// Story returns an event that the reader may see, with the other steps of its call, oldest first.
func Story(scope models.Scope, reader models.Actor, id models.ID) ([]*models.AuditEvent, error) {
	const longestCall = 25 * time.Hour
	event, err := models.One[models.AuditEvent](Filter{}.For(reader).apply(scope).Where("id = ?", id))
	if err != nil || event.CallID == "" {
		return []*models.AuditEvent{event}, err
	}
	at := event.CreatedAt.Std()
	return models.List[models.AuditEvent](Filter{Tool: event.Tool, Since: at.Add(-longestCall), Until: at.Add(longestCall)}.For(reader).apply(scope).Where("call_id = ?", event.CallID).Order("id"))
}
