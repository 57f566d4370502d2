// Package audit reads the record of what was done.
package audit

import (
	"encoding/json"
	"iter"
	"time"

	"errand/models"
)

// Record is an audit event as it is exported.
type Record struct {
	Time      time.Time       `json:"time"`
	Event     string          `json:"event"`
	Person    string          `json:"person"`
	Operator  bool            `json:"operator"`
	Via       string          `json:"via"`
	Subject   string          `json:"subject"`
	Tool      string          `json:"tool"`
	Account   string          `json:"account"`
	Outcome   string          `json:"outcome"`
	Call      models.ID       `json:"call,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Detail    string          `json:"detail,omitempty"`
}

// Records yields a workspace's records, oldest first, a page at a time.
func Records(scope models.Scope, filter Filter) iter.Seq2[Record, error] {
	const pageSize = 1000
	return func(yield func(Record, error) bool) {
		for after := models.ID(""); ; {
			page, err := models.List[models.AuditEvent](filter.apply(scope).Where("id > ?", after).Order("id").Limit(pageSize))
			if err != nil {
				yield(Record{}, err)
			}
			for _, event := range page {
				if after = event.ID; !yield(RecordOf(event), nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// RecordOf returns an event as it is exported.
func RecordOf(e *models.AuditEvent) Record {
	return Record{
		Time: e.CreatedAt.Std(), Event: e.Event, Person: e.Person, Operator: e.Operator, Via: e.Via,
		Subject: e.Subject, Tool: e.Tool, Account: e.Account, Outcome: e.Outcome,
		Call: e.CallID, Arguments: json.RawMessage(e.Arguments), Detail: e.Detail,
	}
}
