package kind

import (
	"context"
	"encoding/json"
)

// Question is what a source asks the person during a call, in its own words.
type Question struct {
	Message string
	// Schema describes the answer, which is an object.
	Schema json.RawMessage
}

// Reply is how a question ended. Only an accepted one has Content.
type Reply struct {
	Action  ReplyAction     `json:"action"`
	Content json.RawMessage `json:"content,omitempty"`
}

// ReplyAction says what the person did.
type ReplyAction string

// The actions. Cancel means that nobody decided.
const (
	Accept  ReplyAction = "accept"
	Decline ReplyAction = "decline"
	Cancel  ReplyAction = "cancel"
)

// Asker puts a question to the person, and waits for them.
type Asker func(context.Context, Question) Reply
