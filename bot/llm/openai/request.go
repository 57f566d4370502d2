package openai

import (
	"encoding/json"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

type request struct {
	Model           string   `json:"model"`
	Stream          bool     `json:"stream"`
	Store           bool     `json:"store"`
	Include         []string `json:"include,omitempty"`
	MaxOutputTokens int      `json:"max_output_tokens,omitempty"`
	PromptCacheKey  string   `json:"prompt_cache_key,omitempty"`
	Instructions    string   `json:"instructions,omitempty"`
	// Input holds messages, calls, call outputs, and items as they were received.
	Input []any `json:"input"`
}

type message struct {
	Type string `json:"type"`
	Role string `json:"role"`
	// Content is a string or a list of parts.
	Content any `json:"content"`
}

type functionCall struct {
	Type      string `json:"type"`
	CallID    string `json:"call_id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type callOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	// Output is a string or a list of parts.
	Output any `json:"output"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"image_url,omitempty"`
}

func input(history []llm.Entry) []any {
	items := make([]any, 0, len(history))
	for _, entry := range history {
		switch entry.Role {
		case llm.User:
			items = append(items, message{Type: "message", Role: "user", Content: content(entry)})
		case llm.Assistant:
			items = appendAssistant(items, entry)
		case llm.Result:
			items = append(items, callOutput{Type: "function_call_output", CallID: entry.CallID, Output: content(entry)})
		}
	}
	return items
}

func appendAssistant(items []any, entry llm.Entry) []any {
	var received []json.RawMessage
	if entry.Raw != nil && json.Unmarshal(entry.Raw.Data, &received) == nil {
		for _, item := range received {
			items = append(items, item)
		}
		return items
	}
	if entry.Text != "" {
		items = append(items, message{Type: "message", Role: "assistant", Content: entry.Text})
	}
	for _, call := range entry.Calls {
		items = append(items, functionCall{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
	}
	return items
}

// content is an entry's text, or a list of parts if it has images.
func content(entry llm.Entry) any {
	if len(entry.Images) == 0 {
		return entry.Text
	}
	parts := []part{{Type: "input_text", Text: entry.Text}}
	for _, image := range entry.Images {
		parts = append(parts, part{Type: "input_image", ImageURL: wire.DataURL(image)})
	}
	return parts
}
