package tryout

import (
	"context"
	"encoding/json"
	"time"

	"errand/bot/llm"
	"errand/bot/llm/portable"
	"errand/integrations/arguments"
	"errand/locales"
)

// Example makes up arguments by rule. Each round gives others.
func (b *Bench) Example(round int) json.RawMessage {
	var known map[string]json.RawMessage
	if b.Endpoint != nil {
		known = b.Endpoint.Examples()
	}
	return arguments.Example(b.Tool.Schema, known, round)
}

// Complete adds an example for each required argument that the given ones lack.
func (b *Bench) Complete(given json.RawMessage) json.RawMessage {
	return arguments.Filled(given, b.Example(0))
}

// HasModel reports whether there is one to ask for an example.
func (b *Bench) HasModel() bool { return b.parts.Setup.Model(b.actor.Workspace) != nil }

// Imagine has the model make up arguments, other than the last ones. It runs nothing.
func (b *Bench) Imagine(ctx context.Context, last json.RawMessage) (json.RawMessage, error) {
	const patience, longestQuote = time.Minute, 2000
	model := b.parts.Setup.Model(b.actor.Workspace)
	if model == nil {
		return nil, locales.E("tryout.no_model")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, locales.E("setup.model_slow", "Seconds", patience.Seconds()))
	defer cancel()
	task := "Make up realistic example arguments for a test of this tool, and call it once with them. Write no text."
	if len(last) > len("{}") && len(last) <= longestQuote {
		task += " They should differ from these: " + string(last)
	}
	shape := portable.Reshape(b.Tool.Schema)
	for event, err := range model.Stream(ctx, llm.Prompt{
		Tools:   []llm.Tool{{Name: b.Tool.Handle, Description: b.Tool.Description, Schema: shape.Schema}},
		History: []llm.Entry{{Role: llm.User, Text: task + "\nuse " + b.Tool.Handle}},
	}) {
		if err != nil {
			return nil, &locales.Error{Text: locales.Of(err)}
		}
		if event.Reply != nil && len(event.Reply.Entry.Calls) > 0 && json.Valid([]byte(event.Reply.Entry.Calls[0].Arguments)) {
			return b.Complete(shape.Restore([]byte(event.Reply.Entry.Calls[0].Arguments))), nil
		}
	}
	return nil, locales.E("tryout.no_example")
}
