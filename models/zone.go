package models

import (
	"cmp"
	"sync"
	"time"

	"errand/locales"
)

// zones spares reading a zone's file for each person.
var zones sync.Map

// Zone returns a person's time zone. It falls back to UTC, as a platform may report a zone that is newer than our list.
func (p *Person) Zone(in *Workspace) *time.Location {
	name := cmp.Or(p.Timezone, in.Timezone)
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return time.UTC
	}
	zones.Store(name, location)
	return location
}

// CheckZone says why a name is no time zone. An empty one is none set.
func CheckZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return locales.E("manifest.bad_timezone", "Value", name)
	}
	return nil
}
