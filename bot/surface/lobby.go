package surface

import (
	"context"

	"errand/bot/message"
)

// Lobby is an Inbox that also takes what happens outside a conversation.
type Lobby interface {
	// Enter says that a person has opened or installed the app. It may be
	// repeated freely: each person is welcomed once.
	Enter(ctx context.Context, entered Entered) error
	// Ask takes a question from a command or a message's menu. The note, in
	// the person's language, says where the answer will be.
	Ask(ctx context.Context, question Question) (note string, err error)
	// Recheck says that the organization's users or groups may have changed.
	// The surface's Roster is then asked how they stand.
	Recheck(ctx context.Context, hint Hint) error
}

// Entered is a look at the app.
type Entered struct {
	// At is the person's direct messages.
	At Address
	// Home asks for their home page, which is then posted to an address with Home set, and kept current.
	Home bool
	// Profile is called on first contact only.
	Profile func(context.Context) (Profile, error)
}

// Question is asked outside the conversation. Its At is the person's direct messages.
type Question struct {
	Said
	// About is the message that it is about, if any. Text may then be empty.
	About *Quoted
}

// Quoted is a message that somebody else may have written.
type Quoted struct{ Author, Text string }

// Suggester is a surface with a place of its own for suggested questions.
type Suggester interface {
	Suggest(ctx context.Context, to Address, title string, suggestions []message.Suggestion) error
}

// Hint names a user who seems to be active or gone. Without one, it is about the groups.
type Hint struct {
	User string
	Gone bool
}

// Roster is a surface that can say who is in the organization.
type Roster interface {
	// Groups returns all groups. It is no error if the platform keeps none for this organization.
	Groups(ctx context.Context) ([]Group, error)
	Members(ctx context.Context) ([]Member, error)
	Member(ctx context.Context, user string) (Member, error)
}

// Group is a set of users, which they may be able to name and edit themselves.
type Group struct {
	ID, Name string
	Users    []string
}

// Member is a user as the platform lists them.
type Member struct {
	User string
	// Gone is set if the organization has deactivated them.
	Gone    bool
	Profile Profile
}
