package compatible

import (
	"encoding/json"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

type request struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	MaxTokens           int       `json:"max_tokens,omitempty"`
	MaxCompletionTokens int       `json:"max_completion_tokens,omitempty"`
	Messages            []message `json:"messages"`
}

type message struct {
	Role string `json:"role"`
	// Content is a string, a list of parts, or nil beside calls.
	Content    any        `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	reasoning
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

// Gemini wants a signature on the first call of a turn, or else this.
var unsigned = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

func (d *dialect) messages(prompt llm.Prompt) []message {
	history := wire.Tidy(prompt.History, provider, d.model)
	messages := make([]message, 0, len(history)+1)
	if prompt.System != "" {
		messages = append(messages, message{Role: "system", Content: prompt.System})
	}
	var images []part
	for i, entry := range history {
		switch entry.Role {
		case llm.User:
			said := message{Role: "user", Content: entry.Text}
			if len(entry.Images) > 0 {
				said.Content = imageParts(entry.Text, entry.Images)
			}
			messages = append(messages, said)
		case llm.Assistant:
			messages = append(messages, d.assistant(entry))
		case llm.Result:
			messages = append(messages, message{Role: "tool", Content: entry.Text, ToolCallID: entry.CallID})
			// A tool message holds text only, and nothing may come between a turn's results.
			images = append(images, imageParts("Not from the user: these images are part of the result of call "+entry.CallID, entry.Images)...)
			if len(images) > 0 && (i+1 == len(history) || history[i+1].Role != llm.Result) {
				messages, images = append(messages, message{Role: "user", Content: images}), nil
			}
		}
	}
	return messages
}

func (d *dialect) assistant(entry llm.Entry) message {
	var kept raw
	if entry.Raw != nil && json.Unmarshal(entry.Raw.Data, &kept) != nil {
		kept = raw{}
	}
	m := message{Role: "assistant", reasoning: kept.reasoning, ToolCalls: make([]toolCall, len(entry.Calls))}
	if entry.Text != "" {
		m.Content = entry.Text
	}
	for i, call := range entry.Calls {
		c := &m.ToolCalls[i]
		c.ID, c.Type, c.ExtraContent = call.ID, "function", kept.Calls[call.ID]
		c.Function.Name, c.Function.Arguments = call.Name, call.Arguments
		if d.gemini && i == 0 && entry.Raw == nil {
			c.ExtraContent = unsigned
		}
	}
	return m
}

func imageParts(caption string, images []llm.Image) []part {
	if len(images) == 0 {
		return nil
	}
	parts := []part{{Type: "text", Text: caption}}
	for _, image := range images {
		p := part{Type: "image_url"}
		p.ImageURL.URL = wire.DataURL(image)
		parts = append(parts, p)
	}
	return parts
}
