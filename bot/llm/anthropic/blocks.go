package anthropic

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

// fields is a content block of any type. It goes back with the fields it came with.
type fields map[string]json.RawMessage

func (f fields) text(name string) string { return gjson.ParseBytes(f[name]).Str }

type growingBlock struct {
	fields                           fields
	text, thinking, signature, input strings.Builder
}

// add returns the part of the delta that is for the person.
func (b *growingBlock) add(d delta) string {
	b.text.WriteString(d.Text)
	b.thinking.WriteString(d.Thinking)
	b.signature.WriteString(d.Signature)
	b.input.WriteString(d.PartialJSON)
	return d.Text
}

func (b *growingBlock) isBlank() bool { return strings.TrimSpace(b.text.String()) == "" }

// settleCall returns the call as the model wrote it, and makes the block fit to be sent back.
func (b *growingBlock) settleCall(earlier []llm.Call) llm.Call {
	call := llm.Call{
		ID:        wire.CallID(b.fields.text("id"), earlier),
		Name:      b.fields.text("name"),
		Arguments: cmp.Or(b.input.String(), string(b.fields["input"])),
	}
	b.fields["id"], b.fields["name"] = wire.Quote(call.ID), wire.Quote(wire.Name(call.Name))
	b.fields["input"] = json.RawMessage(wire.Arguments(call.Arguments))
	return call
}

func (b *growingBlock) whole() fields {
	if b.text.Len() > 0 {
		b.fields["text"] = wire.Quote(b.text.String())
	}
	if b.thinking.Len() > 0 {
		b.fields["thinking"] = wire.Quote(b.fields.text("thinking") + b.thinking.String())
	}
	if b.signature.Len() > 0 {
		b.fields["signature"] = wire.Quote(b.signature.String())
	}
	return b.fields
}
