package googlefake

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const deleted = "cancelled"

// AddEvent puts an event in the person's calendar, and returns its id. Without an organizer, it is theirs.
func (u *User) AddEvent(event Object) string {
	defer u.server.lock()()
	return text(u.addEvent(plain(event))["id"])
}

func (u *User) addEvent(event Object) Object {
	id := u.server.id("event")
	event = merge(Object{"id": id, "etag": u.server.id(`"`) + `"`, "status": "confirmed", "organizer": Object{"email": u.Email}, "htmlLink": "https://calendar.example.com/" + id}, event)
	u.events = append(u.events, event)
	return event
}

// Event returns one as it is stored, or nil.
func (u *User) Event(id string) Object {
	defer u.server.lock()()
	if at := u.eventAt(id); at >= 0 {
		return plain(u.events[at])
	}
	return nil
}

// Told returns what guests and organizers were told, as "insert ID", "patch ID" or "delete ID".
func (u *User) Told() []string {
	defer u.server.lock()()
	return slices.Clone(u.told)
}

func (r *request) tell(what string, event Object) {
	if r.get("sendUpdates") == "all" {
		r.told = append(r.told, fmt.Sprint(what, " ", event["id"]))
	}
}

func (u *User) eventAt(id string) int {
	return slices.IndexFunc(u.events, func(event Object) bool { return event["id"] == id })
}

func (r *request) calendar(id string) *User {
	if id == "primary" {
		return r.User
	}
	return r.server.users[id]
}

// shown marks the calendar's owner and the organizer.
func (u *User) shown(stored Object) Object {
	event := plain(stored)
	organizer := object(event["organizer"])
	organizer["self"] = organizer["email"] == u.Email
	for _, entry := range as[[]any](event["attendees"]) {
		guest := object(entry)
		guest["self"], guest["organizer"] = guest["email"] == u.Email, guest["email"] == organizer["email"]
		guest["responseStatus"] = cmp.Or(text(guest["responseStatus"]), "needsAction")
	}
	return event
}

func instant(value any) time.Time {
	moment := object(value)
	at, _ := time.Parse(time.RFC3339, cmp.Or(text(moment["dateTime"]), text(moment["date"])+"T00:00:00Z"))
	return at
}

func (u *User) between(from, to string) (events []Object) {
	start, end := instant(Object{"dateTime": from}), instant(Object{"dateTime": to})
	for _, event := range u.events {
		if event["status"] != deleted && instant(event["end"]).After(start) && (to == "" || instant(event["start"]).Before(end)) {
			events = append(events, u.shown(event))
		}
	}
	slices.SortStableFunc(events, func(a, b Object) int { return instant(a["start"]).Compare(instant(b["start"])) })
	return events
}

func listEvents(r *request) any {
	owner := r.calendar(r.ids["calendarId"])
	if owner == nil {
		return NotFound
	}
	if r.get("orderBy") == "startTime" && r.get("singleEvents") != "true" {
		return invalid("The requested ordering is not available for the particular query.")
	}
	events := slices.DeleteFunc(owner.between(r.get("timeMin"), r.get("timeMax")), func(event Object) bool {
		return !mentions(r.get("q"), text(event["summary"]), text(event["description"]), text(event["location"]))
	})
	return r.page("items", events, 250, 2500)
}

// getEvent also returns a deleted one, as Calendar does.
func getEvent(r *request) any {
	owner := r.calendar(r.ids["calendarId"])
	if owner == nil || owner.eventAt(r.ids["eventId"]) < 0 {
		return NotFound
	}
	return owner.shown(owner.events[owner.eventAt(r.ids["eventId"])])
}

func flaw(event Object) string {
	start, end := object(event["start"]), object(event["end"])
	_, unknownZone := time.LoadLocation(text(start["timeZone"]))
	switch allDay := start["date"] != nil; {
	case allDay == (start["dateTime"] != nil) || allDay != (end["date"] != nil) || allDay == (end["dateTime"] != nil):
		return "Invalid start time."
	case !instant(end).After(instant(start)):
		return "The specified time range is empty."
	case unknownZone != nil || event["recurrence"] != nil && !allDay && start["timeZone"] == nil:
		return "Missing time zone definition for start time."
	}
	return ""
}

func insertEvent(r *request) any {
	event := merge(nil, r.body)
	if message := flaw(event); message != "" {
		return invalid(message)
	}
	if event["conferenceData"] != nil && r.get("conferenceDataVersion") == "1" {
		event["hangoutLink"] = "https://meet.example.com/abc-defg-hij"
	}
	event = r.addEvent(event)
	r.tell("insert", event)
	return r.shown(event)
}

func patchEvent(r *request) any {
	at := r.eventAt(r.ids["eventId"])
	if at < 0 {
		return NotFound
	}
	event := plain(r.events[at])
	if tag := r.Header.Get("If-Match"); tag != "" && tag != event["etag"] {
		return Changed
	}
	if r.body["attendeesOmitted"] == true { // only the person's own response is taken
		for _, given := range as[[]any](r.body["attendees"]) {
			for i, guest := range as[[]any](event["attendees"]) {
				if object(guest)["email"] == r.Email && object(given)["email"] == r.Email {
					as[[]any](event["attendees"])[i] = given
				}
			}
		}
	} else {
		event = merge(event, r.body)
	}
	if message := flaw(event); message != "" {
		return invalid(message)
	}
	event["etag"], r.events[at] = r.server.id(`"`)+`"`, event
	r.tell("patch", event)
	return r.shown(event)
}

func deleteEvent(r *request) any {
	at := r.eventAt(r.ids["eventId"])
	if at < 0 {
		return NotFound
	}
	if r.events[at]["status"] == deleted {
		return Error{Status: 410, Reason: "deleted", Message: "Resource has been deleted"}
	}
	r.events[at]["status"] = deleted
	r.tell("delete", r.events[at])
	return nil
}

func freeBusy(r *request) any {
	calendars := Object{}
	for _, item := range as[[]any](r.body["items"]) {
		id, busy := text(object(item)["id"]), []Object{}
		owner := r.calendar(id)
		if owner == nil {
			calendars[id] = Object{"busy": busy, "errors": []Object{{"domain": "global", "reason": "notFound"}}}
			continue
		}
		for _, event := range owner.between(text(r.body["timeMin"]), text(r.body["timeMax"])) {
			busy = append(busy, Object{"start": instant(event["start"]).UTC(), "end": instant(event["end"]).UTC()})
		}
		calendars[id] = Object{"busy": busy}
	}
	return Object{"calendars": calendars}
}
