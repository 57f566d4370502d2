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

// Paged picks one page of a list.
type Paged struct {
	// Cursor is the Next of the page before.
	Cursor string `query:"cursor" pattern:"^[0-9]{0,5}$"`
}

// Browsing is Paged for a list that can be searched.
type Browsing struct {
	Search string `query:"q" maxLength:"200"`
	Paged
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
	list := List[T]{Items: each(rows, show)}
	if more {
		list.Next = strconv.Itoa(b.paging().Number + 1)
	}
	return list
}

// pageOf is listOf for a whole list that is at hand.
func pageOf[R, T any](all []R, page Paged, show func(R) T) List[T] {
	b := Browsing{Paged: page}
	rows, more := models.Cut(all, b.paging())
	return listOf(rows, more, b, show)
}

// each never returns nil, which would be null in JSON.
func each[R, T any](rows []R, show func(R) T) []T {
	shown := make([]T, len(rows))
	for i, row := range rows {
		shown[i] = show(row)
	}
	return shown
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

// timeOf is zero, and so left out, for a time that is not set.
func timeOf(t models.Time) time.Time {
	if t == 0 {
		return time.Time{}
	}
	return t.Std().UTC()
}
