package suite

import (
	"cmp"
	"slices"
	"time"

	"errand/locales"
)

// Span is a time from its start up to its end.
type Span struct {
	Start, End time.Time
	// AllDay is set if it was given as dates.
	AllDay bool
}

// Span reads a start and an end. An end that is a date takes in that day.
func (c *Call) Span(start, end string) (s Span, err error) {
	var fromDate, toDate bool
	if s.Start, fromDate, err = c.Time(start); err != nil {
		return s, err
	}
	if s.End, toDate, err = c.Time(end); err != nil {
		return s, err
	}
	if s.AllDay = fromDate && toDate; toDate {
		s.End = s.End.AddDate(0, 0, 1)
	}
	if !s.End.After(s.Start) {
		return s, locales.E("suite.ends_early")
	}
	return s, nil
}

// Spell writes a span as Span reads it.
func (c *Call) Spell(s Span) (start, end string) {
	if s.AllDay {
		return s.Start.Format(time.DateOnly), s.End.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	exact := func(at time.Time) string {
		if read, _, _ := c.Time(c.Local(at)); !read.Equal(at.Truncate(time.Minute)) { // the hour that comes twice in autumn
			return c.Local(at) + at.In(c.Zone).Format("Z07:00")
		}
		return c.Local(at)
	}
	return exact(s.Start), exact(s.End)
}

// Reschedule gives a span a new start, a new end or both. Without an end, its length stays.
func (c *Call) Reschedule(was Span, start, end string) (Span, error) {
	if end != "" {
		kept, _ := c.Spell(was)
		return c.Span(cmp.Or(start, kept), end)
	}
	from, isDate, err := c.Time(start)
	switch length := was.End.Sub(was.Start); {
	case err != nil:
		return was, err
	case isDate != was.AllDay:
		return was, locales.E("suite.needs_end")
	case isDate: // a day on which the clocks change is no 24 hours
		return Span{Start: from, End: from.AddDate(0, 0, int(length.Round(24*time.Hour).Hours()/24)), AllDay: true}, nil
	default:
		return Span{Start: from, End: from.Add(length)}, nil
	}
}

// FreeQuery is the arguments of the tool that finds a free time.
type FreeQuery struct {
	Attendees []string `json:"attendees,omitempty" max:"19" jsonschema:"The others' email addresses. The person's own calendar always counts."`
	Start     string   `json:"start" jsonschema:"From this date or local time, as 2027-01-31 or 2027-01-31T14:30."`
	End       string   `json:"end" jsonschema:"Up to and including this date, or up to this local time. At most 60 days on."`
	Minutes   int      `json:"minutes" min:"5" max:"1440" jsonschema:"How long the meeting is."`
	FromHour  *int     `json:"from_hour,omitempty" min:"0" max:"23" jsonschema:"When a day begins. Default 9."`
	ToHour    *int     `json:"to_hour,omitempty" min:"1" max:"24" jsonschema:"When a day ends. Default 17."`
	Weekends  bool     `json:"weekends,omitempty"`
}

// Window returns the time that a query looks at.
func (c *Call) Window(q FreeQuery) (Span, error) {
	const longest = 60
	window, err := c.Span(q.Start, q.End)
	if err == nil && window.End.After(window.Start.AddDate(0, 0, longest+1)) {
		err = locales.E("suite.too_long", "Days", longest)
	}
	return window, err
}

// FreeTimes is that tool's result.
type FreeTimes struct {
	Zone string `json:"zone"`
	// Free holds each gap's start and end.
	Free [][2]string `json:"free"`
	More bool        `json:"more,omitempty"`
	// Unknown are those whose calendars could not be seen, and who may be busy.
	Unknown []string `json:"calendar_not_visible,omitempty"`
}

// Free returns the gaps between busy times that are long enough, and lie within a query's hours.
func (c *Call) Free(q FreeQuery, window Span, busy []Span) FreeTimes {
	const most = 20
	found := FreeTimes{Zone: c.Zone.String(), Free: [][2]string{}}
	slices.SortFunc(busy, func(a, b Span) int { return a.Start.Compare(b.Start) })
	note := func(from, to time.Time) {
		if to.Sub(from) >= time.Duration(q.Minutes)*time.Minute {
			found.Free = append(found.Free, [2]string{c.Local(from), c.Local(to)})
		}
	}
	year, month, day := window.Start.In(c.Zone).Date()
	for ; time.Date(year, month, day, 0, 0, 0, 0, c.Zone).Before(window.End); day++ {
		from := time.Date(year, month, day, *cmp.Or(q.FromHour, new(9)), 0, 0, 0, c.Zone)
		if weekday := from.Weekday(); !q.Weekends && (weekday == time.Saturday || weekday == time.Sunday) {
			continue
		}
		from, to := later(from, window.Start), earlier(time.Date(year, month, day, *cmp.Or(q.ToHour, new(17)), 0, 0, 0, c.Zone), window.End)
		for _, taken := range busy {
			if taken.End.After(from) && taken.Start.Before(to) {
				note(from, taken.Start)
				from = taken.End
			}
		}
		note(from, to)
	}
	found.Free, found.More = found.Free[:min(len(found.Free), most)], len(found.Free) > most
	return found
}

func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
