package api

import (
	"encoding/base64"
	"time"

	"errand/locales"
	"errand/models"
)

// ByID is an address that names one thing.
type ByID struct {
	ID models.ID `path:"id" pattern:"^[0-9a-z-]{1,64}$"`
}

// Cursor is the key of the last row of the page before.
type Cursor struct{ key string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Cursor) UnmarshalText(text []byte) error {
	key, err := base64.RawURLEncoding.DecodeString(string(text))
	if c.key = string(key); err != nil || !isText(c.key) {
		return locales.E("api.bad_cursor")
	}
	return nil
}

// Paged picks one page of a list.
type Paged struct {
	Cursor Cursor `query:"cursor" doc:"The next of the page before."`
}

// Browsing is Paged for a list that can be searched.
type Browsing struct {
	Search string `query:"q" maxLength:"200" doc:"Words that must all occur."`
	Paged
}

func (b Browsing) paging() models.Paging {
	return models.Paging{Search: b.Search, After: &b.Cursor.key}
}

// List is one page.
type List[T any] struct {
	Items []T    `json:"items" nullable:"false"`
	Next  string `json:"next,omitempty" doc:"Send it as ?cursor= for the page that follows. The last page has none."`
}

// listOf takes the key that the rows were paged by.
func listOf[R, T any](rows []R, more bool, key func(R) string, show func(R) T) List[T] {
	list := List[T]{Items: each(rows, show)}
	if more {
		list.Next = base64.RawURLEncoding.EncodeToString([]byte(key(rows[len(rows)-1])))
	}
	return list
}

// pageOf is listOf for a whole list that is at hand. A row's key must not change.
func pageOf[R, T any](all []R, page Paged, key func(R) string, show func(R) T) List[T] {
	rows, more := models.CutBy(all, Browsing{Paged: page}.paging(), key)
	return listOf(rows, more, key, show)
}

func personKey(p *models.Person) string { return string(p.ID) }
func groupKey(g *models.Group) string   { return string(g.ID) }
func tokenKey(t *models.Token) string   { return string(t.ID) }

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
