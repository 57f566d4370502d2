package google

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"errand/integrations/kinds/suite"
	"errand/locales"
)

func calendarTools() []suite.Tool {
	return []suite.Tool{
		suite.Read(suite.About{
			Name: "calendar_list", Title: locales.T("google.tool.calendar_list"), Scopes: []string{readsEvents},
			Description: "List or search the meetings and other events in Google Calendar between two times, in order.",
		}, listEvents),
		suite.Read(suite.About{
			Name: "calendar_read", Title: locales.T("google.tool.calendar_read"), Scopes: []string{readsEvents},
			Description: "Read a calendar event with its description, attendees and their responses.",
		}, readEvent),
		suite.Read(suite.About{
			Name: "calendar_find_time", Title: locales.T("google.tool.calendar_find_time"), Scopes: []string{readsFreeTimes},
			Description: "Find times when the person and some colleagues are all free for a meeting.",
		}, findFreeTime),
	}
}

const ownCalendar = "primary"

type eventQuery struct {
	Start    string `json:"start" jsonschema:"From this date or local time, as 2027-01-31 or 2027-01-31T14:30."`
	End      string `json:"end" jsonschema:"Up to and including this date, or up to this local time."`
	Query    string `json:"query,omitempty" jsonschema:"Words in the subject, description, location or attendees."`
	Calendar string `json:"calendar,omitempty" jsonschema:"A colleague's email address or a shared calendar's id. Default: the person's own."`
	suite.Paging
}

type eventLine struct {
	ID        string `json:"id"`
	Subject   string `json:"subject,omitempty"`
	Start     string `json:"start"`
	End       string `json:"end"`
	Location  string `json:"location,omitempty"`
	Organizer string `json:"organizer,omitempty"`
	Guests    int    `json:"guests,omitempty"`
	Response  string `json:"response,omitempty"`
}

type eventList struct {
	NextPage string      `json:"next_page,omitempty"`
	Zone     string      `json:"zone"`
	Events   []eventLine `json:"events"`
}

func listEvents(ctx context.Context, c *suite.Call, q eventQuery) (eventList, error) {
	window, err := c.Span(q.Start, q.End)
	if err != nil {
		return eventList{}, err
	}
	found, err := list[event](ctx, c, calendar.at(c, "/calendars/*/events", cmp.Or(q.Calendar, ownCalendar)), query(
		"timeMin", window.Start.Format(time.RFC3339), "timeMax", window.End.Format(time.RFC3339), "q", q.Query,
		"singleEvents", "true", "orderBy", "startTime", "maxResults", strconv.Itoa(q.Size()),
	), q.Page)
	return eventList{NextPage: found.NextPageToken, Zone: c.Zone.String(), Events: suite.Each(found.entries(), func(e event) eventLine {
		line := eventLine{ID: e.ID, Subject: e.Summary, Location: suite.Preview(e.Location, 100), Guests: len(e.Attendees)}
		if line.Start, line.End = c.Spell(e.span(c)); !e.Organizer.Self {
			line.Organizer, line.Response = e.Organizer.Email, e.self().response()
		}
		return line
	})}, err
}

type eventWanted struct {
	ID       string `json:"id"`
	Calendar string `json:"calendar,omitempty" jsonschema:"As given to calendar_list."`
}

func readEvent(ctx context.Context, c *suite.Call, wanted eventWanted) (eventView, error) {
	e, err := wanted.fetch(ctx, c)
	return e.view(c), err
}

func (w eventWanted) address(c *suite.Call) string {
	return calendar.at(c, "/calendars/*/events/*", cmp.Or(w.Calendar, ownCalendar), w.ID)
}

func (w eventWanted) fetch(ctx context.Context, c *suite.Call) (event, error) {
	e, err := suite.Get[event](ctx, c, w.address(c), nil)
	if err == nil && e.Status == "cancelled" {
		err = errGone
	}
	return e, err
}

func findFreeTime(ctx context.Context, c *suite.Call, q suite.FreeQuery) (free suite.FreeTimes, err error) {
	window, err := c.Window(q)
	if err != nil {
		return free, err
	}
	others, err := suite.Addresses(q.Attendees)
	if err != nil {
		return free, err
	}
	type item struct {
		ID string `json:"id"`
	}
	items := []item{{ownCalendar}}
	for _, other := range others {
		if one := (item{strings.ToLower(other.Address)}); !slices.Contains(items, one) {
			items = append(items, one)
		}
	}
	answer, err := suite.Fetch[struct {
		Calendars map[string]*struct {
			Busy   []suite.Span
			Errors []struct{}
		}
	}](ctx, c, suite.Request{Method: http.MethodPost, URL: calendar.at(c, "/freeBusy"), Reads: true, JSON: struct {
		From  time.Time `json:"timeMin"`
		To    time.Time `json:"timeMax"`
		Items []item    `json:"items"`
	}{window.Start, window.End, items}})
	if err != nil {
		return free, err
	}
	var busy []suite.Span
	var unknown []string
	for _, one := range items {
		if seen := answer.Calendars[one.ID]; seen == nil || len(seen.Errors) > 0 {
			unknown = append(unknown, one.ID)
		} else {
			busy = append(busy, seen.Busy...)
		}
	}
	free = c.Free(q, window, busy)
	free.Unknown = unknown
	return free, nil
}
