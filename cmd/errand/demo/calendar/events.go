package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	clockLayout    = "15:04"
	defaultMinutes = 30
	maxMinutes     = 24 * 60
)

type event struct {
	Title   string `json:"title"`
	Day     string `json:"day"`
	Time    string `json:"time"`
	Minutes int    `json:"minutes"`
}

// sampleEvents are not stored, so that they lie ahead whenever the demo runs.
func sampleEvents(email string, now time.Time) []event {
	return map[string][]event{
		"ana@example.com": {
			{"Support stand-up", dayAfter(now, 0), "09:30", 15},
			{"Call with Northwind about sign-in trouble", dayAfter(now, 0), "14:00", 30},
			{"One-to-one with Ben", dayAfter(now, 1), "11:00", 30},
			{"Quarterly planning", dayAfter(now, 3), "10:00", 120},
		},
		"ben@example.com": {
			{"Support stand-up", dayAfter(now, 0), "09:30", 15},
			{"One-to-one with Ana", dayAfter(now, 1), "11:00", 30},
			{"CSV export review with Fabrikam", dayAfter(now, 2), "15:00", 45},
		},
	}[email]
}

func dayAfter(now time.Time, days int) string { return now.AddDate(0, 0, days).Format(time.DateOnly) }

func readDay(day string, now time.Time) (string, error) {
	if ahead := slices.Index([]string{"today", "tomorrow"}, strings.ToLower(day)); ahead >= 0 {
		return dayAfter(now, ahead), nil
	}
	if _, err := time.Parse(time.DateOnly, day); err != nil {
		return "", fmt.Errorf("the day must be today, tomorrow or a date such as %s", dayAfter(now, 0))
	}
	return day, nil
}

// listEvents returns one day's events or, without a day, all from today on.
func (p provider) listEvents(email string, asked event) (found []event, err error) {
	day, err := readDay(cmp.Or(asked.Day, "today"), p.now())
	if err != nil {
		return nil, err
	}
	err = p.store.use(func(s *state) error { found = append(sampleEvents(email, p.now()), s.Events[email]...); return nil })
	slices.SortStableFunc(found, func(a, b event) int { return cmp.Compare(a.Day+a.Time, b.Day+b.Time) })
	return slices.DeleteFunc(found, func(e event) bool { return e.Day < day || asked.Day != "" && e.Day != day }), err
}

func (p provider) createEvent(email string, asked event) (event, error) {
	day, err := readDay(asked.Day, p.now())
	if err != nil {
		return event{}, err
	}
	start, err := time.Parse(clockLayout, asked.Time)
	created := event{strings.TrimSpace(asked.Title), day, start.Format(clockLayout), cmp.Or(asked.Minutes, defaultMinutes)}
	switch {
	case err != nil:
		return event{}, errors.New("the time must be on the 24-hour clock, such as 14:30")
	case created.Title == "":
		return event{}, errors.New("an event needs a title")
	case created.Minutes < 1 || created.Minutes > maxMinutes:
		return event{}, fmt.Errorf("an event lasts from 1 to %d minutes", maxMinutes)
	}
	return created, p.store.use(func(s *state) error { s.Events[email] = append(s.Events[email], created); return nil })
}
