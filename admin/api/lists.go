package api

import (
	"strconv"
	"time"

	"errand/models"
)

// ByID is an address that names one thing.
type ByID struct {
	ID models.ID `path:"id" pattern:"^[0-9a-z-]{1,64}$"`
}

// Browsing picks one page of a list.
type Browsing struct {
	Search string `query:"q" maxLength:"200"`
	// Cursor is the Next of the page before.
	Cursor string `query:"cursor" pattern:"^[0-9]{0,5}$"`
}

func (b Browsing) paging() models.Paging {
	number, _ := strconv.Atoi(b.Cursor) // none is the first
	return models.Paging{Search: b.Search, Number: number}
}

// List is one page. Next is the cursor of the one that follows, if any does.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty"`
}

func listOf[R, T any](rows []R, more bool, b Browsing, show func(R) T) List[T] {
	list := List[T]{Items: make([]T, len(rows))}
	for i, row := range rows {
		list.Items[i] = show(row)
	}
	if more {
		list.Next = strconv.Itoa(b.paging().Number + 1)
	}
	return list
}

// timeOf is zero, and so left out, for a time that is not set.
func timeOf(t models.Time) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return t.Std().UTC()
}
