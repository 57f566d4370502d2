package microsoft

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/integrations/kinds/suite"
	"errand/locales"
)

func calendarTools() []suite.Tool {
	scopes := []string{"Calendars.ReadWrite"}
	return []suite.Tool{
		suite.Read(suite.About{Name: "calendar_list", Title: locales.T("microsoft.calendar_list"), Scopes: scopes,
			Description: "Lists the meetings and appointments in the person's Outlook calendar, in order. A series comes as its single dates."}, listEvents),
		suite.Read(suite.About{Name: "calendar_read", Title: locales.T("microsoft.calendar_read"), Scopes: scopes,
			Description: "Reads one calendar event, with its text, attendees, their responses and the link to join."}, readEvent),
		suite.Read(suite.About{Name: "calendar_find_time", Title: locales.T("microsoft.calendar_find_time"), Scopes: []string{"Calendars.ReadWrite", "User.Read"},
			Description: "Finds free times at which the person and colleagues are all available for a meeting."}, findTime),
		suite.Action(suite.About{Name: "calendar_create", Title: locales.T("microsoft.calendar_create"), Scopes: scopes,
			Description: "Schedules a meeting or an appointment in the Outlook calendar. Attendees get an invitation."}, createEvent),
		suite.Action(suite.About{Name: "calendar_update", Title: locales.T("microsoft.calendar_update"), Scopes: scopes,
			Description: "Changes or reschedules an event that the person organizes. Give only what changes. Attendees get an update."}, updateEvent),
		suite.Action(suite.About{Name: "calendar_respond", Title: locales.T("microsoft.calendar_respond"), Scopes: scopes,
			Description: "Accepts or declines an invitation to a meeting, and tells its organizer."}, respond),
		suite.Action(suite.About{Name: "calendar_cancel", Title: locales.T("microsoft.calendar_cancel"), Scopes: scopes,
			Description: "Cancels and deletes an event that the person organizes. Attendees are told."}, cancelEvent),
	}
}

type event struct {
	ID, Subject, WebLink, ShowAs, Type                  string
	Start, End                                          dateTimeZone
	IsAllDay, IsCancelled, IsOrganizer, IsOnlineMeeting bool
	Location                                            location
	Organizer                                           recipient
	Attendees                                           []attendee
	ResponseStatus                                      responseStatus
	OnlineMeeting                                       struct{ JoinURL string }
	Body                                                itemBody
}

type location struct {
	DisplayName string `json:"displayName"`
}

type responseStatus struct{ Response string }

type attendee struct {
	recipient
	Type   string         `json:"type"`
	Status responseStatus `json:"status,omitzero"`
}

const eventFields = "id,subject,start,end,isAllDay,isCancelled,isOrganizer,location,organizer,attendees,responseStatus,showAs,type"

// span reads a whole day as a date in the person's zone: Graph gives it as midnight, in whichever zone it answers.
func (e event) span(c *suite.Call) suite.Span {
	if e.IsAllDay {
		return suite.Span{Start: e.Start.in(c.Zone), End: e.End.in(c.Zone), AllDay: true}
	}
	return suite.Span{Start: e.Start.time(), End: e.End.time()}
}

// invitation splits a body into its text and the part for joining in Teams, without which the meeting is no longer online.
func (e event) invitation() (text itemBody, joining string) {
	rule := strings.Index(e.Body.Content, strings.Repeat("_", 40))
	if !e.IsOnlineMeeting || !e.Body.isHTML() || rule < 0 {
		return e.Body, ""
	}
	if div := strings.LastIndex(e.Body.Content[:rule], "<div"); div >= 0 && strings.Trim(suite.FromHTML(e.Body.Content[div:rule]), "_ ") == "" {
		rule = div
	}
	return itemBody{"html", e.Body.Content[:rule]}, e.Body.Content[rule:]
}

// standing is how an event concerns the person.
type standing struct {
	Organizer string `json:"organizer,omitempty"`
	Response  string `json:"response,omitempty"`
	ShowAs    string `json:"show_as,omitempty"`
	Recurring bool   `json:"recurring,omitempty"`
	Cancelled bool   `json:"cancelled,omitempty"`
}

// responses maps the model's words to Graph's action and to the state that follows.
var responses = map[string]struct{ action, state string }{
	"accept": {"accept", "accepted"}, "tentative": {"tentativelyAccept", "tentativelyAccepted"}, "decline": {"decline", "declined"},
}

func (r responseStatus) word() string {
	for word, response := range responses {
		if response.state == r.Response {
			return word
		}
	}
	return "none"
}

func (e event) standing() standing {
	s := standing{Recurring: e.Type != "singleInstance", Cancelled: e.IsCancelled}
	if !e.IsOrganizer {
		s.Organizer, s.Response = e.Organizer.String(), e.ResponseStatus.word()
	}
	if e.ShowAs != "busy" {
		s.ShowAs = e.ShowAs
	}
	return s
}

type eventLine struct {
	ID        string `json:"id"`
	Subject   string `json:"subject"`
	Start     string `json:"start"`
	End       string `json:"end"`
	Location  string `json:"location,omitempty"`
	Attendees int    `json:"attendee_count,omitempty"`
	standing
}

// eventView has each member that can be changed, also if it is empty, so that a change can be taken back.
type eventView struct {
	ID        string   `json:"id"`
	Subject   string   `json:"subject"`
	Start     string   `json:"start"`
	End       string   `json:"end"`
	Zone      string   `json:"zone"`
	Location  string   `json:"location"`
	Attendees []string `json:"attendees"`
	standing
	Responses map[string]string `json:"responses,omitempty"`
	Join      string            `json:"join_url,omitempty"`
	Link      string            `json:"link,omitempty"`
	Body      string            `json:"body"`
}

func (e event) view(c *suite.Call) eventView {
	text, _ := e.invitation()
	view := eventView{
		ID: short(e.ID), Subject: e.Subject, Zone: c.Zone.String(), Location: e.Location.DisplayName, standing: e.standing(),
		Attendees: suite.Each(e.Attendees, func(a attendee) string { return a.EmailAddress.Address }), Responses: map[string]string{},
		Join: e.OnlineMeeting.JoinURL, Link: e.WebLink, Body: text.text(),
	}
	view.Start, view.End = c.Spell(e.span(c))
	for _, a := range e.Attendees {
		if word := a.Status.word(); word != "none" {
			view.Responses[a.EmailAddress.Address] = word
		}
	}
	return view
}

type period struct {
	Start string `json:"start" jsonschema:"A date or local time, as 2027-01-31 or 2027-01-31T14:30."`
	End   string `json:"end" jsonschema:"The last date, or a local time."`
	suite.Paging
}

func listEvents(ctx context.Context, c *suite.Call, p period) (none listing[eventLine], err error) {
	window, err := c.Span(p.Start, p.End)
	if err != nil {
		return none, err
	}
	r := get("/me/calendarView", "startDateTime", window.Start.UTC().Format(time.RFC3339), "endDateTime", window.End.UTC().Format(time.RFC3339),
		"$select", eventFields, "$orderby", "start/dateTime", "$top", strconv.Itoa(p.Size()))
	events, next, err := page(ctx, own(c), r, p.Page, func(e event) bool {
		s := e.span(c)
		return s.Start.Before(window.End) && (s.End.After(window.Start) || s.Start.Equal(window.Start))
	})
	return listed(suite.Each(events, func(e event) eventLine {
		start, end := c.Spell(e.span(c))
		return eventLine{short(e.ID), e.Subject, start, end, e.Location.DisplayName, len(e.Attendees), e.standing()}
	}), next).in(c), err
}

type eventRef struct {
	ID string `json:"id" jsonschema:"The event's id."`
}

func (ref eventRef) load(ctx context.Context, c *suite.Call) (e event, path string, err error) {
	if path, err = under("/me/events", ref.ID); err == nil {
		e, err = fetch[event](ctx, own(c), get(path, "$select", eventFields+",body,isOnlineMeeting,onlineMeeting,webLink"))
	}
	return e, path, err
}

func readEvent(ctx context.Context, c *suite.Call, ref eventRef) (eventView, error) {
	e, _, err := ref.load(ctx, c)
	return e.view(c), err
}

func findTime(ctx context.Context, c *suite.Call, q suite.FreeQuery) (none suite.FreeTimes, err error) {
	window, err := c.Window(q)
	if err != nil {
		return none, err
	}
	others, err := recipients(q.Attendees)
	if err != nil {
		return none, err
	}
	self, err := me(ctx, c)
	if err != nil {
		return none, err
	}
	unseen := append(suite.Each(others, func(r recipient) string { return strings.ToLower(r.EmailAddress.Address) }), strings.ToLower(self.address()))
	slices.Sort(unseen)
	unseen = slices.Compact(unseen)
	const shortest = 30 * time.Minute // Graph refuses a window below its interval
	r := post("/me/calendar/getSchedule", struct {
		Schedules []string      `json:"schedules"`
		Start     *dateTimeZone `json:"startTime"`
		End       *dateTimeZone `json:"endTime"`
	}{unseen, instant(window.Start), instant(window.Start.Add(max(window.End.Sub(window.Start), shortest)))})
	r.Reads = true
	schedules, err := fetch[collection[struct {
		ScheduleID    string
		Error         *struct{}
		ScheduleItems []struct {
			Status     string
			Start, End dateTimeZone
		}
	}]](ctx, own(c), r)
	var busy []suite.Span
	for _, schedule := range schedules.Value {
		if schedule.Error == nil {
			unseen = slices.DeleteFunc(unseen, func(address string) bool { return strings.EqualFold(address, schedule.ScheduleID) })
		}
		for _, item := range schedule.ScheduleItems {
			if item.Status != "free" && item.Status != "workingElsewhere" {
				busy = append(busy, suite.Span{Start: item.Start.time(), End: item.End.time()})
			}
		}
	}
	free := c.Free(q, window, busy)
	free.Unknown = unseen
	return free, err
}
