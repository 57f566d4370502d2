package google

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"time"

	"errand/integrations/kinds/suite"
)

// event is one as Calendar gives it.
type event struct {
	ID, Etag, Status, Summary, Description, Location string
	HTMLLink, HangoutLink, RecurringEventID          string
	Start, End                                       moment
	Recurrence                                       []string
	Organizer                                        guest
	Attendees                                        []guest
	GuestsCanModify                                  bool
}

// moment has a date or a time. The other is sent as null, or a change would keep it.
type moment struct {
	Date     *string    `json:"date"`
	DateTime *time.Time `json:"dateTime"`
	TimeZone string     `json:"timeZone,omitempty"`
}

// guest has every member that can be written, as a change replaces the whole list.
type guest struct {
	Email            string `json:"email"`
	DisplayName      string `json:"displayName,omitempty"`
	ResponseStatus   string `json:"responseStatus,omitempty"`
	Comment          string `json:"comment,omitempty"`
	AdditionalGuests int    `json:"additionalGuests,omitempty"`
	Optional         bool   `json:"optional,omitempty"`
	Resource         bool   `json:"resource,omitempty"`
	Organizer        bool   `json:"organizer,omitempty"`
	Self             bool   `json:"self,omitempty"`
}

// stays reports whether a guest is left out of the attendees that tools show and replace.
func (g guest) stays() bool { return g.Self || g.Organizer || g.Resource }

// responses are Calendar's words for those of the tools.
var responses = map[string]string{"accept": "accepted", "tentative": "tentative", "decline": "declined", "none": "needsAction"}

func (g guest) response() string {
	for word, status := range responses {
		if status == g.ResponseStatus {
			return word
		}
	}
	return ""
}

// self returns the entry of the calendar's owner, or an empty one.
func (e event) self() guest {
	if at := slices.IndexFunc(e.Attendees, func(g guest) bool { return g.Self }); at >= 0 {
		return e.Attendees[at]
	}
	return guest{}
}

func (m moment) in(zone *time.Location) (at time.Time) {
	if m.DateTime != nil {
		return m.DateTime.In(zone)
	}
	if m.Date != nil {
		at, _ = time.ParseInLocation(time.DateOnly, *m.Date, zone) // Calendar checks it
	}
	return at
}

func (e event) span(c *suite.Call) suite.Span {
	return suite.Span{Start: e.Start.in(c.Zone), End: e.End.in(c.Zone), AllDay: e.Start.DateTime == nil}
}

// moments gives a span as Calendar takes it. A series repeats by the clock of the zone.
func moments(s suite.Span, zone string) (start, end *moment) {
	if s.AllDay {
		return &moment{Date: new(s.Start.Format(time.DateOnly))}, &moment{Date: new(s.End.Format(time.DateOnly))}
	}
	return &moment{DateTime: &s.Start, TimeZone: zone}, &moment{DateTime: &s.End, TimeZone: zone}
}

// markup finds what makes Calendar show a description as HTML.
var markup = regexp.MustCompile(`(?i)</?(a|b|i|u|p|br|ul|ol|li|div|span|strong|em|img|table|html|h\d)(\s[^>]*|/)?>|&(lt|gt|amp|nbsp|quot|#\d+);`)

// description keeps a text from being shown as HTML.
func description(text string) string {
	if markup.MatchString(text) {
		return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>")
	}
	return text
}

func (e event) body() string {
	if markup.MatchString(e.Description) {
		return suite.FromHTML(strings.ReplaceAll(e.Description, "\n", "<br>"))
	}
	return e.Description
}

// eventView names its members as calendar_update does, and has them even if they are empty, so that a change can be reversed.
type eventView struct {
	ID        string            `json:"id"`
	Subject   string            `json:"subject"`
	Start     string            `json:"start"`
	End       string            `json:"end"`
	Zone      string            `json:"zone"`
	Location  string            `json:"location"`
	Attendees []string          `json:"attendees"`
	Responses map[string]string `json:"responses,omitempty"`
	Organizer string            `json:"organizer,omitempty"`
	Response  string            `json:"response,omitempty"`
	Series    string            `json:"series_id,omitempty"`
	Repeat    string            `json:"repeat,omitempty"`
	VideoCall string            `json:"video_call,omitempty"`
	Link      string            `json:"web_link,omitempty"`
	Body      string            `json:"body"`
}

func (e event) view(c *suite.Call) eventView {
	view := eventView{
		ID: e.ID, Subject: e.Summary, Zone: c.Zone.String(), Location: e.Location, Attendees: []string{}, Responses: map[string]string{},
		Organizer: suite.Person(e.Organizer.DisplayName, e.Organizer.Email), Response: e.self().response(), Series: e.RecurringEventID,
		Repeat: strings.TrimPrefix(strings.Join(e.Recurrence, " "), "RRULE:"), VideoCall: e.HangoutLink, Link: e.HTMLLink, Body: e.body(),
	}
	view.Start, view.End = c.Spell(e.span(c))
	for _, g := range e.Attendees {
		if !g.stays() {
			view.Attendees = append(view.Attendees, g.Email)
		}
		if response := cmp.Or(g.response(), "none"); !g.Self && response != "none" {
			view.Responses[g.Email] = response
		}
	}
	return view
}
