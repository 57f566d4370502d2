package models

import (
	"cmp"

	"errand/locales"
)

// Workspace is one organization.
type Workspace struct {
	Row
	Name         string
	Instructions string
	// Language and Timezone are for people who have none of their own.
	Language locales.Lang
	Timezone string
	// AccessVersion rises with each change that a cache must not outlive.
	AccessVersion int64
	// KeyCheck opens only under the master key that sealed this workspace's secrets.
	KeyCheck string
}

// Role is what a person may set up.
type Role string

// The roles.
const (
	Admin   Role = "admin"
	Builder Role = "builder"
	Member  Role = "member"
)

// Person is a member or guest of a workspace.
type Person struct {
	Row
	Email    string
	Name     string
	Role     Role
	Language locales.Lang
	Timezone string
	Guest    bool
	Active   bool
	// Notes are what the person has asked Errand to keep in mind.
	Notes []string `gorm:"serializer:json"`
}

// Called returns the name to show for a person.
func (p *Person) Called() string { return cmp.Or(p.Name, p.Email) }

// Identity links a person to their stable id on a platform.
type Identity struct {
	Row
	PersonID   ID
	Provider   string
	ExternalID string
}

// Group is a set of people.
type Group struct {
	Row
	Name string
}

// Membership puts a person in a group.
type Membership struct {
	Row
	PersonID ID
	GroupID  ID
}
