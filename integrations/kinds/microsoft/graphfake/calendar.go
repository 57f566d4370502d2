package graphfake

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Event is one that a test puts into a calendar.
type Event struct {
	Subject, Location, Body string
	// Start and End are midnights in UTC if it is AllDay.
	Start, End time.Time
	AllDay     bool
	// Organizer is the calendar's owner if it is empty.
	Organizer           string
	Attendees, Optional []string
	// ShowAs is busy if it is empty.
	ShowAs string
}

const eventTime = "2006-01-02T15:04:05.0000000"

func inUTC(at time.Time) Object {
	return Object{"dateTime": at.UTC().Format(eventTime), "timeZone": "UTC"}
}

// timeOf reads a member that is a time with a zone.
func timeOf(o Object, name string) (time.Time, bool) {
	given := o.Get(name)
	zone, err := time.LoadLocation(given.Get("timeZone").Str)
	if err != nil || zone == time.Local || given.Get("timeZone").Str == "" {
		return time.Time{}, false
	}
	at, err := time.ParseInLocation("2006-01-02T15:04:05", given.Get("dateTime").Str, zone)
	return at, err == nil
}

func (g *Graph) blankEvent(a *account) Object {
	id := a.lastingID(g.next())
	return Object{
		"id": id, "subject": "", "isAllDay": false, "isCancelled": false, "isOrganizer": true, "isOnlineMeeting": false, "onlineMeeting": nil, "type": "singleInstance", "showAs": "busy",
		"location": Object{"displayName": ""}, "organizer": recipient(a.address), "attendees": []Object{}, "responseStatus": Object{"response": "organizer"},
		"body": bodyOf(""), "webLink": "https://outlook.office365.example/owa/?itemid=" + id,
	}
}

// AddEvent puts one into a user's calendar, and returns its id.
func (g *Graph) AddEvent(user string, e Event) string {
	defer g.lock()()
	a, attendees := g.account(user), []Object{}
	for i, who := range slices.Concat(e.Attendees, e.Optional) {
		attendees = append(attendees, recipient(who).with(Object{"type": map[bool]string{true: "required", false: "optional"}[i < len(e.Attendees)], "status": Object{"response": "accepted"}}))
	}
	o := g.blankEvent(a).with(Object{
		"subject": e.Subject, "start": inUTC(e.Start), "end": inUTC(e.End), "isAllDay": e.AllDay, "location": Object{"displayName": e.Location},
		"attendees": attendees, "body": bodyOf(e.Body), "showAs": cmp.Or(e.ShowAs, "busy"),
	})
	if e.Organizer != "" {
		o["organizer"], o["isOrganizer"], o["responseStatus"] = recipient(e.Organizer), false, Object{"response": "notResponded"}
	}
	a.events = append(a.events, o)
	return o.text("id")
}

// Events returns a user's, as Graph would.
func (g *Graph) Events(user string) (events []Object) {
	defer g.lock()()
	for _, e := range g.account(user).events {
		events = append(events, maps.Clone(e))
	}
	return events
}

func (a *account) between(from, to time.Time) (found []Object) {
	starts := map[any]time.Time{}
	for _, e := range a.events {
		start, _ := timeOf(e, "start")
		if end, _ := timeOf(e, "end"); !start.After(to) && !end.Before(from) { // Graph also gives those that only touch
			found, starts[e["id"]] = append(found, e), start
		}
	}
	slices.SortStableFunc(found, func(a, b Object) int { return starts[a["id"]].Compare(starts[b["id"]]) })
	return found
}

func (r request) listEvents() reply {
	from, badFrom := time.Parse(time.RFC3339, r.query.Get("startDateTime"))
	to, badTo := time.Parse(time.RFC3339, r.query.Get("endDateTime"))
	if badFrom != nil || badTo != nil || to.Sub(from) > 1825*24*time.Hour {
		return refuse(http.StatusBadRequest, "ErrorInvalidParameter", "This request requires a time window of at most 1825 days.")
	}
	return r.page(r.me.between(from, to), pages{10, 1000, false})
}

func (r request) getSchedule() reply {
	from, validFrom := timeOf(r.body, "startTime")
	to, validTo := timeOf(r.body, "endTime")
	schedules := r.body.Get("schedules").Array()
	switch {
	case !validFrom || !validTo || to.Sub(from) < 30*time.Minute:
		return refuse(http.StatusBadRequest, "ErrorInvalidMergedFreeBusyInterval", "The specified time window is invalid.")
	case to.Sub(from) > 62*24*time.Hour:
		return refuse(http.StatusBadRequest, "ErrorTimeIntervalTooBig", "The allowed limit = 62 days.")
	case len(schedules) == 0 || len(schedules) > 20:
		return refuse(http.StatusBadRequest, "ErrorMailboxDataArrayTooBig", "Too many schedules.")
	}
	var value []Object
	for _, address := range schedules {
		a, items := r.known(address.Str), []Object{}
		if a == nil {
			value = append(value, Object{"scheduleId": address.Str, "error": Object{"message": "Unable to resolve e-mail address.", "responseCode": "ErrorMailRecipientNotFound"}})
			continue
		}
		for _, e := range a.between(from, to) {
			items = append(items, Object{"status": e["showAs"], "start": e["start"], "end": e["end"]})
		}
		value = append(value, Object{"scheduleId": address.Str, "scheduleItems": items})
	}
	return ok(Object{"value": value})
}

func onEvent(handle func(request, Object) reply) func(request) reply {
	return func(r request) reply {
		if e := first(r.me.events, func(e Object) bool { return e["id"] == r.ids[0] }); e != nil {
			return handle(r, e)
		}
		return missing(r.ids[0])
	}
}

func (r request) getEvent(e Object) reply { return ok(r.selected(e)) }

var joining = `<div class="me-email-text"><div>` + strings.Repeat("_", 80) + `</div><div>Microsoft Teams meeting</div><a href="https://teams.microsoft.example/l/meetup-join/1">Join</a></div>`

func (r request) changeEvent(e Object) reply {
	changed := e.with(r.body)
	start, validStart := timeOf(changed, "start")
	end, validEnd := timeOf(changed, "end")
	if !validStart || !validEnd || end.Before(start) {
		return refuse(http.StatusBadRequest, "ErrorPropertyValidationFailure", "At least one property failed validation.")
	}
	if changed["isAllDay"] == true { // a whole day floats: it is midnight in any zone
		if start.Hour()+start.Minute()+end.Hour()+end.Minute() != 0 || start.Location().String() != end.Location().String() || start.Equal(end) {
			return refuse(http.StatusBadRequest, "ErrorInvalidRequest", "The Event.Start property for an all-day event needs to be set to midnight.")
		}
		start, _ = time.Parse(time.DateOnly, start.Format(time.DateOnly))
		end, _ = time.Parse(time.DateOnly, end.Format(time.DateOnly))
	}
	changed["start"], changed["end"] = inUTC(start), inUTC(end)
	switch body := changed.text("body.content"); {
	case r.body["isOnlineMeeting"] == true:
		changed["body"], changed["onlineMeeting"] = bodyOf("<html><body>"+body+joining+"</body></html>"), Object{"joinUrl": "https://teams.microsoft.example/l/meetup-join/1"}
	case !strings.Contains(body, "meetup-join"):
		changed["isOnlineMeeting"], changed["onlineMeeting"] = false, nil
	}
	maps.Copy(e, changed)
	return ok(e)
}

func (r request) createEvent() reply {
	e := r.blankEvent(r.me)
	if answer := r.changeEvent(e); answer.status != http.StatusOK {
		return answer
	}
	r.me.events = append(r.me.events, e)
	return created(e)
}

func (r request) deleteEvent(Object) reply {
	r.me.events = slices.DeleteFunc(r.me.events, func(e Object) bool { return e["id"] == r.ids[0] })
	return noContent
}

func (r request) cancelEvent(e Object) reply {
	if e["isOrganizer"] != true {
		return refuse(http.StatusBadRequest, "ErrorInvalidRequest", "Your request can't be completed. You need to be an organizer to cancel a meeting.")
	}
	r.deleteEvent(e)
	return accepted
}

func responding(response string) func(request) reply {
	return onEvent(func(r request, e Object) reply {
		if e["isOrganizer"] == true {
			return refuse(http.StatusBadRequest, "ErrorInvalidRequest", "Your request can't be completed. You can't respond to this meeting because you're the meeting organizer.")
		}
		if e["responseStatus"] = (Object{"response": response}); response == "declined" {
			r.deleteEvent(e)
		}
		return accepted
	})
}
