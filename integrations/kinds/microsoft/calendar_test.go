package microsoft_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/integrations/kinds/microsoft/graphfake"
)

func calendarList(t *testing.T, x *tenant) {
	x.AddEvent(ana, graphfake.Event{Subject: "Late", Start: utc("2027-01-11T22:00"), End: utc("2027-01-11T23:30"), Organizer: ben, Attendees: []string{ana}, Location: "Room 1"})
	x.AddEvent(ana, graphfake.Event{Subject: "Fair", Start: utc("2027-01-11T00:00"), End: utc("2027-01-13T00:00"), AllDay: true, ShowAs: "oof"})
	x.AddEvent(ana, graphfake.Event{Subject: "Day before", Start: utc("2027-01-10T00:00"), End: utc("2027-01-11T00:00"), AllDay: true})
	x.AddEvent(ana, graphfake.Event{Subject: "Day after", Start: utc("2027-01-12T00:00"), End: utc("2027-01-13T00:00"), AllDay: true})
	monday := args{"start": "2027-01-11", "end": "2027-01-11"}
	require.JSONEq(t, `[
		{"subject":"Fair","start":"2027-01-11","end":"2027-01-12","show_as":"oof"},
		{"subject":"Late","start":"2027-01-11T23:00","end":"2027-01-12T00:30","location":"Room 1","attendee_count":1,"organizer":"ben@contoso.example","response":"none"}
	]`, x.call("calendar_list", monday).Get("items.#.{subject,start,end,location,attendee_count,organizer,response,show_as}").Raw)
	x.conn.Zone, _ = time.LoadLocation("America/Los_Angeles")
	require.Equal(t, []string{"2027-01-11", "2027-01-11T14:00"}, texts(x.call("calendar_list", monday), "items.#.start"))
}

func freeTime(t *testing.T, x *tenant) {
	x.AddEvent(ana, graphfake.Event{Start: utc("2027-01-11T08:00"), End: utc("2027-01-11T10:00")})
	x.AddEvent(ben, graphfake.Event{Start: utc("2027-01-11T10:15"), End: utc("2027-01-11T13:00"), ShowAs: "tentative"})
	x.AddEvent(ben, graphfake.Event{Start: utc("2027-01-11T14:00"), End: utc("2027-01-11T15:00"), ShowAs: "free"})
	require.JSONEq(t, `{"zone":"Europe/Berlin","free":[["2027-01-11T14:00","2027-01-11T17:00"]],"calendar_not_visible":["eve@fabrikam.example"]}`,
		x.result("calendar_find_time", args{"attendees": []string{ben, outsider}, "start": "2027-01-11", "end": "2027-01-11", "minutes": 30}).Text)
	require.Len(t, x.call("calendar_find_time", args{"start": "2027-01-11T11:00", "end": "2027-01-11T11:15", "minutes": 15}).Get("free").Array(), 1)
}

// undo returns the arguments that take a change back.
func undo(t *testing.T, changed gjson.Result) (back args) {
	require.NoError(t, json.Unmarshal([]byte(changed.Get("previous").Raw), &back))
	return back.with("id", changed.Get("id").Str)
}

func meetings(t *testing.T, x *tenant) {
	made := x.call("calendar_create", args{"subject": "Review", "start": "2027-07-01T10:00", "end": "2027-07-01T10:45", "attendees": []string{ben}, "body": "a < b\nc", "online": true})
	ref := args{"id": made.Get("id").Str}
	require.Equal(t, "2027-07-01T08:00:00.0000000", x.Events(ana)[0].Get("start.dateTime").Str)
	require.Regexp(t, `^a < b\s+c$`, made.Get("body").Str)
	require.NotEmpty(t, made.Get("join_url").Str)

	changed := x.call("calendar_update", ref.with("start", "2027-07-02T14:00", "location", "Room 2", "attendees", []string{}, "body", "New"))
	require.JSONEq(t, `["Review","2027-07-02T14:45","Room 2",[],"New"]`, changed.Get("[subject,end,location,attendees,body]").Raw)
	require.Equal(t, made.Get("join_url").Str, changed.Get("join_url").Str, "a new text keeps the meeting online")
	x.call("calendar_update", undo(t, changed))
	require.Equal(t, made.Get("[subject,start,end,location,attendees,join_url]").Raw, x.call("calendar_read", ref).Get("[subject,start,end,location,attendees,join_url]").Raw)
	require.Len(t, x.sent(func() { x.call("calendar_update", ref.with("subject", "Review", "start", "2027-07-01T10:00")) }), 1, "nobody is told of no change")
	x.refused("calendar_update", ref.with("start", "2027-07-03"), "Give both")
	x.refused("calendar_update", ref.with("end", "2027-07-01T09:00"), "after the start")
	require.Contains(t, x.call("calendar_cancel", ref.with("comment", "Sorry")).Get("status").Str, "attendees are told")

	days := x.call("calendar_create", args{"subject": "Fair", "start": "2027-03-27", "end": "2027-03-28"}) // the clocks change
	ref = args{"id": days.Get("id").Str}
	require.Equal(t, `["2027-04-01","2027-04-02"]`, x.call("calendar_update", ref.with("start", "2027-04-01")).Get("[start,end]").Raw)
	require.Equal(t, "deleted", x.call("calendar_cancel", ref).Get("status").Str)
	require.Empty(t, x.Events(ana))

	ref = args{"id": x.AddEvent(ana, graphfake.Event{Start: utc("2027-10-31T00:30"), End: utc("2027-10-31T01:30"), Optional: []string{cy}})} // 02:30 twice
	x.call("calendar_update", undo(t, x.call("calendar_update", ref.with("start", "2027-11-01T09:00"))))
	x.call("calendar_update", ref.with("attendees", []string{cy, ben}))
	require.JSONEq(t, `["2027-10-31T00:30:00.0000000","2027-10-31T01:30:00.0000000",["optional","required"]]`, x.Events(ana)[0].Get("[start.dateTime,end.dateTime,attendees.#.type]").Raw)
}

func invitations(t *testing.T, x *tenant) {
	event := graphfake.Event{Subject: "Lunch", Start: utc("2027-01-11T11:00"), End: utc("2027-01-11T12:00")}
	x.refused("calendar_respond", args{"id": x.AddEvent(ana, event), "response": "accept"}, "organizes the meeting")
	event.Organizer = ben
	ref := args{"id": x.AddEvent(ana, event)}
	x.refused("calendar_update", ref.with("subject", "Mine"), "Only its organizer, "+ben)
	x.refused("calendar_cancel", ref, "Only its organizer")
	for _, step := range [][2]string{{"tentative", "none"}, {"accept", "tentative"}, {"decline", ""}} {
		require.Equal(t, step[1], x.call("calendar_respond", ref.with("response", step[0], "comment", "Thanks")).Get("previous_response").Str)
	}
	require.Len(t, x.Events(ana), 1)
}
