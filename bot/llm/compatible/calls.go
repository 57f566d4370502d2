package compatible

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// callPiece is a fragment of a call. Servers omit, repeat or reuse its index and id.
type callPiece struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

// arguments is JSON inside a string or, from some servers, the object itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	*a = arguments(gjson.ParseBytes(data).String())
	return nil
}

type growingCall struct {
	index     *int
	id, name  string
	arguments []byte
	extra     json.RawMessage
}

type growingCalls []*growingCall

func (calls *growingCalls) add(piece callPiece) {
	call := calls.continuedBy(piece)
	switch {
	case call == nil:
		call = calls.start(piece.Index, "")
	case !strings.HasPrefix(string(piece.Function.Arguments), "{") || !call.finished():
	case string(call.arguments) == "{}" && piece.Function.Name == "":
		call.arguments = nil // it was a placeholder
	case piece.ID != "" && piece.ID == call.id && string(piece.Function.Arguments) == string(call.arguments):
		call.arguments = nil // the same call, sent again
	default:
		call = calls.start(piece.Index, call.name)
	}
	call.id, call.name = cmp.Or(call.id, piece.ID), cmp.Or(call.name, piece.Function.Name)
	call.arguments = append(call.arguments, piece.Function.Arguments...)
	if present(piece.ExtraContent) {
		call.extra = piece.ExtraContent
	}
}

func (calls *growingCalls) start(index *int, name string) *growingCall {
	call := &growingCall{index: index, name: name}
	*calls = append(*calls, call)
	return call
}

// continuedBy finds the call that a piece belongs to, or nil if it starts one.
func (calls growingCalls) continuedBy(piece callPiece) *growingCall {
	atIndex := func(c *growingCall) bool { return piece.Index == nil || c.index == nil || *c.index == *piece.Index }
	withID := func(c *growingCall) bool { return piece.ID != "" && c.id == piece.ID }
	call := cmp.Or(calls.last(func(c *growingCall) bool { return atIndex(c) && withID(c) }), calls.last(atIndex))
	if piece.Function.Name == "" {
		// Without a name it starts no call, unless the name is still to come.
		if call == nil && piece.ID == "" && piece.Function.Arguments != "" {
			return calls.last(func(c *growingCall) bool { return !c.blank() && !c.finished() })
		}
		if call == nil || piece.ID != "" && call.id != "" && !withID(call) && call.finished() {
			return calls.last(withID)
		}
		return call
	}
	if call == nil || call.name == "" {
		return call
	}
	otherID := piece.ID != "" && call.id != "" && !withID(call)
	if otherID || call.name != piece.Function.Name {
		return nil
	}
	return call
}

func (calls growingCalls) last(match func(*growingCall) bool) *growingCall {
	for _, call := range slices.Backward(calls) {
		if match(call) {
			return call
		}
	}
	return nil
}

func (c *growingCall) finished() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

// blank reports a piece that announced a call which never came.
func (c *growingCall) blank() bool { return c.name == "" && len(c.arguments) == 0 }
