package models

// Token lets a program act as a person.
type Token struct {
	Row
	PersonID ID
	Name     string
	// Hash is all that is kept of its secret.
	Hash              ID
	Rights            []Right `gorm:"serializer:json"`
	ExpiresAt, UsedAt Time
}

// Right is one of a token's scopes. None gives more than its person has.
type Right string

// The rights.
const (
	MayRead  Right = "read"  // the set-up and the audit
	MayWrite Right = "write" // changes to the set-up, and all of MayRead
	MayChat  Right = "chat"  // conversations, and so tools
)
