package anthropic

import (
	"encoding/json"

	"errand/bot/llm"
)

type request struct {
	Model        string       `json:"model"`
	MaxTokens    int          `json:"max_tokens"`
	Stream       bool         `json:"stream"`
	CacheControl cacheControl `json:"cache_control"`
	System       []block      `json:"system,omitempty"`
	Messages     []message    `json:"messages"`
}

type cacheControl struct {
	Type string `json:"type"`
}

var ephemeral = cacheControl{Type: "ephemeral"}

type message struct {
	Role string `json:"role"`
	// Content is a list of blocks, or such a list as it was received.
	Content any `json:"content"`
}

type block struct {
	Type         string          `json:"type"`
	Text         string          `json:"text,omitempty"`
	ID           string          `json:"id,omitempty"`
	Name         string          `json:"name,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	ToolUseID    string          `json:"tool_use_id,omitempty"`
	IsError      bool            `json:"is_error,omitempty"`
	Content      any             `json:"content,omitempty"`
	Source       *source         `json:"source,omitempty"`
	CacheControl cacheControl    `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// messages puts a turn's results in one message, and each User entry in its own,
// so that what was sent once is sent the same way again.
func messages(history []llm.Entry) []message {
	messages := make([]message, 0, len(history))
	var results []block
	for i, entry := range history {
		switch entry.Role {
		case llm.User:
			messages = append(messages, message{Role: "user", Content: illustrated(entry)})
		case llm.Assistant:
			messages = append(messages, assistant(entry))
		case llm.Result:
			results = append(results, result(entry))
			if i+1 == len(history) || history[i+1].Role != llm.Result {
				messages, results = append(messages, message{Role: "user", Content: results}), nil
			}
		}
	}
	return messages
}

func assistant(entry llm.Entry) message {
	if entry.Raw != nil {
		return message{Role: "assistant", Content: entry.Raw.Data}
	}
	var blocks []block
	if entry.Text != "" {
		blocks = append(blocks, block{Type: "text", Text: entry.Text})
	}
	for _, call := range entry.Calls {
		blocks = append(blocks, block{Type: "tool_use", ID: call.ID, Name: call.Name, Input: json.RawMessage(call.Arguments)})
	}
	return message{Role: "assistant", Content: blocks}
}

func result(entry llm.Entry) block {
	result := block{Type: "tool_result", ToolUseID: entry.CallID, IsError: entry.IsError, Content: entry.Text}
	// The API takes no image in an error.
	if len(entry.Images) > 0 && !entry.IsError {
		result.Content = illustrated(entry)
	}
	return result
}

func illustrated(entry llm.Entry) []block {
	blocks := []block{{Type: "text", Text: entry.Text}}
	for _, image := range entry.Images {
		blocks = append(blocks, block{Type: "image", Source: &source{Type: "base64", MediaType: image.MediaType, Data: image.Data}})
	}
	return blocks
}
