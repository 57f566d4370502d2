package kind

import (
	"strings"
	"time"

	"errand/locales"
)

// LocalTime is how tools write a time in the person's zone.
const LocalTime = "2006-01-02T15:04"

// ParseTime reads a date, or a time that is local unless it has an offset.
func ParseTime(text string, zone *time.Location) (at time.Time, isDate bool, err error) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.DateOnly, LocalTime, LocalTime + ":05", LocalTime + "Z07:00", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at.In(zone), layout == time.DateOnly, nil
		}
	}
	return at, false, locales.E("suite.bad_time", "Value", Excerpt(text))
}
