package models

import (
	"cmp"
	"sync"
	"time"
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
