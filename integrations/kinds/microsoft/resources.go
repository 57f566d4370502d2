package microsoft

import (
	"cmp"
	"html"
	"net/mail"
	"strings"
	"time"

	"errand/integrations/kinds/suite"
)

// The types here are those that several of Graph's services share.

type collection[T any] struct {
	Value []T    `json:"value"`
	Next  string `json:"@odata.nextLink"`
}

type user struct{ ID, DisplayName, Mail, UserPrincipalName string }

func (u user) address() string { return cmp.Or(u.Mail, u.UserPrincipalName) }

type emailAddress struct {
	Name    string `json:"name,omitempty"`
	Address string `json:"address"`
}

type recipient struct {
	EmailAddress emailAddress `json:"emailAddress"`
}

func (r recipient) String() string { return suite.Person(r.EmailAddress.Name, r.EmailAddress.Address) }

// recipients is never nil, so that it also empties a list. It drops names, as a card shows only addresses for certain.
func recipients(entries []string) ([]recipient, error) {
	addresses, err := suite.Addresses(entries)
	return suite.Each(addresses, func(a *mail.Address) recipient { return recipient{emailAddress{Address: a.Address}} }), err
}

type itemBody struct {
	ContentType string `json:"contentType"`
	Content     string `json:"content"`
}

func (b itemBody) isHTML() bool { return strings.EqualFold(b.ContentType, "html") }

func (b itemBody) text() string {
	if b.isHTML() {
		return suite.FromHTML(b.Content)
	}
	return suite.Tidy(b.Content)
}

// asHTML shows plain text as it is.
func asHTML(text string) string {
	return "<div>" + strings.NewReplacer("\r\n", "<br>", "\n", "<br>", "  ", " &nbsp;").Replace(html.EscapeString(text)) + "</div>"
}

type dateTimeZone struct {
	DateTime string `json:"dateTime"`
	TimeZone string `json:"timeZone"`
}

const graphTime = "2006-01-02T15:04:05"

// instant is in UTC, as Graph does not know every zone.
func instant(at time.Time) *dateTimeZone { return &dateTimeZone{at.UTC().Format(graphTime), "UTC"} }

// midnight is the start of a day in the person's zone.
func midnight(day time.Time) *dateTimeZone {
	return &dateTimeZone{day.Format(time.DateOnly) + "T00:00:00", day.Location().String()}
}

// time is zero for none. Graph answers in UTC, except that it repeats the zone that a change was sent in.
func (d dateTimeZone) time() time.Time {
	zone, err := time.LoadLocation(d.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	return d.in(zone)
}

func (d dateTimeZone) in(zone *time.Location) time.Time {
	at, _ := time.ParseInLocation(graphTime, d.DateTime, zone)
	return at
}
