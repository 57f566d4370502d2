// Package surface is the seam between conversations and the places where
// people hold them. A surface translates in and renders out; it decides nothing.
package surface

import (
	"context"
	"errors"
	"fmt"
	"time"

	"errand/bot/message"
	"errand/models"
)

// Address is a place to write to, for one person.
type Address struct {
	// User is the person's id on the platform.
	User string `json:"user,omitempty"`
	// Channel is empty for User's direct messages, wherever those are.
	Channel string `json:"channel,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Public is set where others can read along.
	Public bool `json:"public,omitempty"`
	// Home is User's home page, on a surface that has asked for one. See Entered.
	Home bool `json:"home,omitempty"`
}

// Private returns a itself, or the person's direct messages if a is public.
func (a Address) Private() Address {
	if a.Public {
		return Address{User: a.User}
	}
	return a
}

// Ref names a post, in a form that only its surface reads.
type Ref string

// Surface is a Remote or a Local one.
type Surface interface {
	// Stream prepares to show an answer as it grows. It sends nothing itself.
	// The address is never public, and asked is when the person wrote.
	Stream(to Address, asked time.Time) Stream
}

// Local is a surface whose messages lie in Errand's own store, and so need no delivery.
// Its users are people's ids, and its refusals are returned and not posted.
type Local interface {
	Surface
	// Keep adds a message, or replaces the one with that id. It may refuse with ErrUndeliverable.
	Keep(tx *models.Tx, to Address, id models.ID, m message.Message) error
	// Note is told of each turn as it is accepted, and as it ends.
	Note(tx *models.Tx, at Address, thread *models.Thread, turn *models.Turn) error
}

// Remote delivers messages. A key names one post for all attempts to send it.
type Remote interface {
	Surface
	// Split cuts a message into parts that each fit one post, always in the
	// same way. Nothing is dropped.
	Split(m message.Message) []message.Message
	Send(ctx context.Context, to Address, key string, part message.Message) (Ref, error)
	Update(ctx context.Context, ref Ref, key string, part message.Message) error
	// Find says whether a post went out, at some time after since.
	Find(ctx context.Context, to Address, key string, since time.Time) (Ref, bool, error)
	// Whisper shows a passing note to the person alone.
	Whisper(ctx context.Context, to Address, text string) error
}

// Locator is a surface that can find people who have never written.
type Locator interface {
	// Locate returns the user with an email. Its error is ErrUndeliverable if
	// there is none, or a ThrottledError.
	Locate(ctx context.Context, email string) (user string, profile Profile, err error)
}

// Typist is a surface that can show, where others read along, that an answer is on its way.
type Typist interface {
	// Typing never blocks. The sign shows until stop is called.
	Typing(at Address) (stop func())
}

// Stream shows an answer in progress, if and when its surface finds that
// worthwhile. Write and Working never block and never fail.
type Stream interface {
	// Write adds Markdown.
	Write(delta string)
	// Working names the tool at work; an empty line says that none is.
	Working(line string)
	// Abandon ends a stream that does not become the final message.
	Abandon()
}

// Finisher is the stream of a Remote surface.
type Finisher interface {
	Stream
	// Finish ends the stream with the first part of the final message, which
	// need not continue what was written. If it reports false, the part has
	// not gone out and must be sent as a post.
	Finish(ctx context.Context, key string, part message.Message) (Ref, bool, error)
}

// ErrUndeliverable marks a refusal that no later attempt will change.
var ErrUndeliverable = errors.New("undeliverable")

// ThrottledError says that nothing was posted, and when to try again.
type ThrottledError struct{ RetryAfter time.Duration }

func (e ThrottledError) Error() string { return fmt.Sprintf("throttled for %s", e.RetryAfter) }
