package google

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"errand/integrations/kinds/google/googlefake"
	"errand/integrations/kinds/suite"
)

func TestEventsAreListedByThePersonsClock(t *testing.T) {
	d := newDesk(t)
	d.ana.AddEvent(timed("The day before", "2027-03-01T22:00:00Z", "2027-03-01T23:00:00Z"))
	invited := d.ana.AddEvent(invitation())
	fair := d.ana.AddEvent(object{"summary": "Fair", "start": object{"date": "2027-03-02"}, "end": object{"date": "2027-03-04"}})
	d.User("bo@acme.example").AddEvent(timed("Bo's", "2027-03-02T09:00:00-05:00", "2027-03-02T10:00:00-05:00"))

	assert.JSONEq(t, `{"zone":"Europe/Berlin","events":[{"id":"`+fair+`","subject":"Fair","start":"2027-03-02","end":"2027-03-03"},
		{"id":"`+invited+`","subject":"Audit","start":"2027-03-02T10:00","end":"2027-03-02T11:00","organizer":"bo@acme.example","guests":3,"response":"none"}]}`,
		d.ok("calendar_list", `{"start":"2027-03-02","end":"2027-03-02"}`).Raw)
	assert.Equal(t, []string{invited}, texts(d.ok("calendar_list", `{"start":"2027-03-01","end":"2027-03-09","query":"audit"}`).Get("events.#.id")))
	assert.Equal(t, []string{"2027-03-02T15:00"}, texts(d.ok("calendar_list", `{"start":"2027-03-02","end":"2027-03-02","calendar":"bo@acme.example"}`).Get("events.#.start")))
	assert.Contains(t, d.refused("calendar_list", `{"start":"tomorrow","end":"2027-03-02"}`), "no date or time")
}

func TestAFreeTimeNamesThoseWhoCouldNotBeSeen(t *testing.T) {
	d := newDesk(t)
	d.ana.AddEvent(invitation())
	d.User("bo@acme.example").AddEvent(timed("Lunch", "2027-03-02T10:30:00Z", "2027-03-02T13:00:00Z"))
	assert.JSONEq(t, `{"zone":"Europe/Berlin","free":[["2027-03-02T09:00","2027-03-02T10:00"],["2027-03-02T14:00","2027-03-02T17:00"]],"calendar_not_visible":["eve@other.example"]}`,
		d.ok("calendar_find_time", `{"attendees":["Bo@acme.example","eve@other.example"],"start":"2027-03-02","end":"2027-03-02","minutes":60}`).Raw)
}

func TestAnEventIsCreatedChangedBackAndCanceled(t *testing.T) {
	d := newDesk(t)
	const body = "Use <b> for bold & more.\nBring it."
	created := d.ok("calendar_create", `{"subject":"Review","start":"2027-03-26T09:00","end":"2027-03-26T09:45","attendees":["bo@acme.example","Bo <BO@acme.example>"],"body":%s,"video_call":true,"repeat":"freq=weekly;count=3"}`, body)
	id := created.Get("id").Str
	assert.Equal(t, object{"dateTime": "2027-03-26T09:00:00+01:00", "timeZone": "Europe/Berlin"}, d.ana.Event(id)["start"])
	assert.Equal(t, "Use &lt;b&gt; for bold &amp; more.<br>Bring it.", d.ana.Event(id)["description"])
	assert.Equal(t, []string{body, "FREQ=WEEKLY;COUNT=3", "https://meet.example.com/abc-defg-hij"}, texts(created.Get("[body,repeat,video_call]")))
	assert.Equal(t, []string{"bo@acme.example"}, texts(created.Get("attendees")))
	assert.JSONEq(t, created.Raw, d.ok("calendar_read", `{"id":%s}`, id).Raw)

	times := func(change string) []string {
		return texts(d.ok("calendar_update", `{"id":%s,`+change+`}`, id).Get("[start,end]"))
	}
	assert.Equal(t, []string{"2027-03-29T14:00", "2027-03-29T14:45"}, times(`"start":"2027-03-29T14:00"`))
	assert.Equal(t, []string{"2027-03-29T14:00", "2027-03-29T16:00"}, times(`"end":"2027-03-29T16:00"`))
	assert.Contains(t, d.refused("calendar_update", `{"id":%s,"start":"2027-03-27"}`, id), "Give both the start and the end")
	assert.Equal(t, []string{"2027-03-27", "2027-03-28"}, times(`"start":"2027-03-27","end":"2027-03-28","location":"Leeds","attendees":[],"body":"","subject":"Fair"`))
	assert.Equal(t, []string{"2027-04-05", "2027-04-06"}, times(`"start":"2027-04-05"`), "although the clocks changed on one of the days")
	assert.Empty(t, d.ana.Event(id)["attendees"])

	assert.JSONEq(t, created.Raw, d.ok("calendar_update", `%s`, created.Get("{id,subject,start,end,location,attendees,body}").Value()).Raw)

	d.ok("calendar_cancel", `{"id":%s}`, id)
	told := d.ana.Told()
	assert.Equal(t, []string{"insert " + id, "patch " + id, "delete " + id}, slices.Compact(told))
	for _, tool := range []string{"calendar_read", "calendar_cancel", "calendar_update"} {
		assert.Contains(t, d.refused(tool, `{"id":%s}`, id), "The item is not there")
	}
	assert.Contains(t, d.refused("calendar_create", `{"subject":"","start":"2027-03-26","end":"2027-03-26","repeat":"FREQ=DAILY\nATTENDEE:eve"}`), "no rule")
}

func TestAChangeKeepsWhatItDoesNotName(t *testing.T) {
	d := newDesk(t)
	event := invitation()
	event["organizer"], event["description"] = object{"email": "ana@acme.example"}, "<u>Agenda</u>"
	event["attendees"] = append(event["attendees"].([]object), object{"email": "room@resource.example", "resource": true, "responseStatus": "accepted"})
	id := d.ana.AddEvent(event)

	changed := d.ok("calendar_update", `{"id":%s,"attendees":["bo@acme.example","di@acme.example"],"body":"Agenda"}`, id)
	assert.Equal(t, []string{"bo@acme.example", "ana@acme.example", "room@resource.example", "di@acme.example"}, texts(gjson.Get(suite.JSON(d.ana.Event(id)), "attendees.#.email")))
	assert.JSONEq(t, `{"bo@acme.example":"accept","room@resource.example":"accept"}`, changed.Get("responses").Raw)
	assert.Equal(t, "<u>Agenda</u>", d.ana.Event(id)["description"])

	assert.Contains(t, d.refused("calendar_update", `{"id":%s}`, id), "Nothing was given")
	d.Refuse("calendar.events.patch", 0, 1, googlefake.Changed)
	assert.Contains(t, d.refused("calendar_update", `{"id":%s,"subject":"New"}`, id), "Somebody has just changed")
}

func TestAGuestOnlyResponds(t *testing.T) {
	d := newDesk(t)
	id := d.ana.AddEvent(invitation())
	for _, response := range []string{"decline", "tentative", "accept", "none"} {
		answered := d.ok("calendar_respond", `{"id":%s,"response":%s}`, id, response)
		assert.Equal(t, response, answered.Get("response").Str)
		assert.JSONEq(t, `{"bo@acme.example":"accept","cy@acme.example":"tentative"}`, answered.Get("responses").Raw)
	}
	assert.Contains(t, d.refused("calendar_update", `{"id":%s,"subject":"Mine"}`, id), "Only its organizer, bo@acme.example")
	assert.Contains(t, d.refused("calendar_cancel", `{"id":%s}`, id), "Only its organizer")
	assert.Len(t, d.ana.Told(), 4)
	own := d.ana.AddEvent(timed("Own", "2027-03-01T09:00:00Z", "2027-03-01T10:00:00Z"))
	assert.Contains(t, d.refused("calendar_respond", `{"id":%s,"response":"accept"}`, own), "no invitation")
}
