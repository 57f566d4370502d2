package message

// Suggest is the action of a button that asks a suggested question. Its click
// should come with the address of the person's direct messages.
const Suggest Action = "suggest"

// Suggestion is something that a person could ask.
type Suggestion struct {
	// Title is short, and Text is what is sent in their name.
	Title, Text string
}
