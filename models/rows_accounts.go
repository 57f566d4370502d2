package models

import "errand/locales"

// Account holds credentials for one integration.
type Account struct {
	Row
	// Lease is held while its tokens are renewed.
	Lease
	IntegrationID ID
	// OwnerID is empty for the company.
	OwnerID    ID
	OwnedSince Time
	Name       string
	// Address is the only place that its keeper has agreed to send the credentials to.
	Address string
	// Sealed changes with each new key or sign-in, and Tokens also with each renewal.
	Sealed, Tokens string
	// AppKey is the app that the tokens were issued to.
	AppKey ID
	// Identity is who the provider says it is connected as.
	Identity string
	// Scopes are those that its sign-in was granted.
	Scopes  []string `gorm:"serializer:json"`
	Health  Health   `gorm:"serializer:json"`
	CheckAt Time
	// MayWrite is set while a database's login is known to be able to write through a query.
	MayWrite bool
}

// KeptBy reports whether the actor may replace and share the account.
func (a *Account) KeptBy(actor Actor, of *Integration) bool {
	switch {
	case actor.Operator && actor.Person == nil:
		return true
	case a.OwnerID == "":
		return of.EditableBy(actor)
	}
	return actor.Is(a.OwnerID)
}

// Accepts reports whether having the account counts as its owner's acceptance of a builder's work.
func (a *Account) Accepts(of *Integration) bool {
	return a.OwnedSince == a.CreatedAt && a.CreatedAt >= of.UnvettedAt
}

// Health is what was last found wrong with an account. The zero value is well.
type Health struct {
	Fault Fault        `json:"fault,omitempty"`
	Cause locales.Text `json:"cause,omitzero"`
	Since Time         `json:"since,omitempty"`
	// Told is set once the keeper has heard of this fault.
	Told bool `json:"told,omitempty"`
	// Scopes are those that the next sign-in must ask for.
	Scopes []string `json:"scopes,omitempty"`
}

// Fault is a way in which an account fails.
type Fault string

// The faults. Only the first two keep calls from being tried.
const (
	SignInExpired  Fault = "expired"
	ConsentMissing Fault = "consent_missing"
	KeyRefused     Fault = "key_refused"
	ScopeMissing   Fault = "scope_missing"
	Unreachable    Fault = "unreachable"
)

// Share lets an audience use an integration or, with an AccountID, an account.
type Share struct {
	Row
	IntegrationID ID
	AccountID     ID
	// Audience is a person, a group or Everyone.
	Audience ID
	// Assigned adds the expectation that they connect.
	Assigned bool
	Terms    Terms `gorm:"serializer:json"`
	// SourceID is the share that this one passes on. GrantorID is who lent the account, unless a file did.
	SourceID, GrantorID ID
}

// Everyone is the audience of all people but guests.
const Everyone ID = "everyone"

// Terms are the role and the limits of an account's share.
type Terms struct {
	PassOn    bool     `json:"pass_on,omitempty"`
	ReadsOnly bool     `json:"reads_only,omitempty"`
	Tools     []string `json:"tools,omitempty"`
	EndsAt    Time     `json:"ends_at,omitempty"`
}

// Choice is the account that a person has made their default. It outlives the
// account, so that Errand asks before it uses another.
type Choice struct {
	Row
	PersonID, IntegrationID, AccountID ID
}

// Assignee is a person who is expected to connect an integration, and their reminders so far.
type Assignee struct {
	Row
	PersonID, IntegrationID ID
	// FirstAt and LastAt are when reminders were due and tried. PostID is the newest that went out.
	FirstAt, LastAt Time
	PostID          ID
	// NotBefore is an extra reminder that an admin or the person asked for. None comes before it.
	NotBefore Time
	Snoozed   bool
	// Declined is the person's reason for not needing it.
	Declined string
	// Unreachable is set if the last reminder found the person in no chat app.
	Unreachable bool
}
