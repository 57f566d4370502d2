package models

import (
	"reflect"
	"strings"

	"gorm.io/gorm/schema"
)

// Change says what an operation did. The zero value means nothing.
type Change struct {
	Created, Removed bool
	// Fields names what differs from before.
	Fields []string
}

// None reports whether everything was as asked already.
func (c Change) None() bool { return !c.Created && !c.Removed && len(c.Fields) == 0 }

// Put inserts a row or, if it is there as before, writes the columns that
// differ. It audits either under "<noun>.created" or "<noun>.changed".
func Put[R any, P interface {
	*R
	Stored
}](tx *Tx, noun string, event AuditEvent, before, after P) (Change, error) {
	change := Change{Created: before == nil}
	var err error
	if change.Created {
		event.Event, err = noun+".created", Insert(tx, after)
	} else if change.Fields = differing(*before, *after); !change.None() {
		event.Event, err = noun+".changed", Save(tx, after, change.Fields...)
		event.Detail = strings.TrimSpace(strings.Join(change.Fields, ", ") + " " + event.Detail)
	}
	if err != nil || change.None() {
		return change, err
	}
	return change, tx.Reconfigured(event)
}

func differing(before, after any) []string {
	var columns []string
	now := reflect.ValueOf(after)
	for field, was := range reflect.ValueOf(before).Fields() {
		if !field.Anonymous && !reflect.DeepEqual(was.Interface(), now.FieldByIndex(field.Index).Interface()) {
			columns = append(columns, schema.NamingStrategy{}.ColumnName("", field.Name))
		}
	}
	return columns
}

// Reconcile deletes and inserts rows until they are those with the wanted
// keys, and reports whether that changed anything.
func Reconcile[R any, P interface {
	*R
	Stored
}](tx *Tx, have []P, key func(P) ID, want []ID, create func(ID) P) (changed bool, err error) {
	missing := make(map[ID]bool, len(want))
	for _, id := range want {
		missing[id] = true
	}
	for _, row := range have {
		if missing[key(row)] {
			delete(missing, key(row))
			continue
		}
		if changed, err = true, tx.All().Delete(row).Error; err != nil {
			return false, err
		}
	}
	var added []P
	for _, id := range want {
		if missing[id] {
			delete(missing, id)
			added = append(added, create(id))
		}
	}
	return changed || len(added) > 0, Insert(tx, added...)
}
