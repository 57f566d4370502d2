package openai

import (
	"encoding/json"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

type item struct {
	functionCall
	Status           string `json:"status"`
	EncryptedContent string `json:"encrypted_content"`
	Content          []struct {
		Text    string `json:"text"`
		Refusal string `json:"refusal"`
	} `json:"content"`
}

// output is what the finished items of a response say.
type output struct {
	text                wire.Text
	calls               []llm.Call
	refused, incomplete bool
	// unreplayable means that the API would refuse the items as input.
	unreplayable bool
}

func readItems(items []json.RawMessage) (*output, error) {
	if len(items) > wire.MaxParts {
		return nil, wire.ErrNonsense
	}
	out := &output{}
	for _, data := range items {
		var it item
		if json.Unmarshal(data, &it) != nil {
			return nil, wire.ErrNonsense
		}
		out.add(it)
	}
	return out, nil
}

func (o *output) add(it item) {
	o.incomplete = o.incomplete || it.Status == "incomplete"
	switch it.Type {
	case "message":
		o.text.Break()
		for _, part := range it.Content {
			o.text.Add(part.Text + part.Refusal)
			o.refused = o.refused || part.Refusal != ""
		}
	case "function_call":
		call := llm.Call{ID: wire.CallID(it.CallID, o.calls), Name: it.Name, Arguments: it.Arguments}
		o.calls = append(o.calls, call)
		o.unreplayable = o.unreplayable || call.ID != it.CallID || call.Name != wire.Name(call.Name)
	case "reasoning":
		// Without its content it refers to a stored response, and we store none.
		o.unreplayable = o.unreplayable || it.EncryptedContent == ""
	}
}
