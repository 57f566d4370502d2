package llmfake

import (
	"net/http"
	"slices"
	"sync/atomic"

	"errand/bot/llm"
)

// Script decides what the model does.
type Script func(Request) Reply

// Sequence gives the replies in order, and the last one from then on.
func Sequence(replies ...Reply) Script {
	var given atomic.Int64
	return func(Request) Reply { return replies[min(int(given.Add(1)), len(replies))-1] }
}

// Request is what the model was sent, in the same form for every API.
type Request struct {
	API    API
	System string
	Tools  []llm.Tool
	// History has no Raw. Only Anthropic's API carries IsError.
	History []llm.Entry
	// Signatures holds the signature that came back with each entry, or "".
	Signatures []string

	Header http.Header
	Body   []byte
}

// Last returns the newest entry.
func (r Request) Last() llm.Entry { return r.History[len(r.History)-1] }

// Asked returns the text of the newest User entry.
func (r Request) Asked() string {
	for _, entry := range slices.Backward(r.History) {
		if entry.Role == llm.User {
			return entry.Text
		}
	}
	return ""
}

// Results returns the results that the history ends with, if it does.
func (r Request) Results() []llm.Entry {
	start := len(r.History)
	for start > 0 && r.History[start-1].Role == llm.Result {
		start--
	}
	return r.History[start:]
}

// ToolNames lists the tools on offer.
func (r Request) ToolNames() []string {
	names := make([]string, len(r.Tools))
	for i, tool := range r.Tools {
		names[i] = tool.Name
	}
	return names
}

func (r *Request) add(entry llm.Entry, signature string) {
	r.History, r.Signatures = append(r.History, entry), append(r.Signatures, signature)
}

// Reply is what the model does with one request.
type Reply struct {
	// Text is streamed word by word, before the calls.
	Text string
	// Calls without an ID are given one.
	Calls []llm.Call
	// Signature signs the turn as its API does, and must come back unchanged.
	Signature string
	// End is Complete unless set.
	End llm.End
	// Usage has a token for every four bytes unless set.
	Usage llm.Usage

	// Status fails the request. It asks for an immediate retry, so adapters make
	// three requests without delay for a status that may pass, such as 429 or 500.
	Status int
	// Overflow refuses the prompt as too long.
	Overflow bool
	// Cut ends the stream after the text and the calls, without its last events.
	Cut bool
	// Stall falls silent at the same point, until the client hangs up.
	Stall bool
	// Garble sends an event that is not JSON at the same point, and then ends well.
	Garble bool

	// Hold blocks before the first byte.
	Hold *Hold
	// HoldAfterText blocks after the first word of Text.
	HoldAfterText *Hold
}

// Say is a reply of text.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply of one call.
func Call(tool, arguments string) Reply {
	return Reply{Calls: []llm.Call{{Name: tool, Arguments: arguments}}}
}
