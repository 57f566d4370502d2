package compatible

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/bot/llm/internal/wire"
)

// reasoning is what servers add to a message and want back unchanged.
type reasoning struct {
	// ReasoningContent is DeepSeek's and Kimi's. They check that it is there, even if empty.
	ReasoningContent *string `json:"reasoning_content,omitempty"`
	// Reasoning is vLLM's, Ollama's and OpenRouter's.
	Reasoning string `json:"reasoning,omitempty"`
	// ReasoningDetails are OpenRouter's signed blocks, whose fields vary by model.
	ReasoningDetails []detail `json:"reasoning_details,omitempty"`
	// ExtraContent holds Gemini's thought signature.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type detail map[string]json.RawMessage

// raw is the stored form: what an Entry's text and calls do not already say.
type raw struct {
	reasoning
	// Calls holds the extra_content of each call, by id.
	Calls map[string]json.RawMessage `json:"calls,omitempty"`
}

// thoughts joins the pieces of reasoning in a stream.
type thoughts struct {
	hasContent     bool
	content, plain strings.Builder
	details        []*growingDetail
	extra          json.RawMessage
}

type growingDetail struct {
	fields detail
	text   strings.Builder
}

// Only these kinds of detail arrive in pieces, of the named field.
var streamedField = map[string]string{`"reasoning.text"`: "text", `"reasoning.summary"`: "summary"}

func (t *thoughts) add(piece reasoning) {
	if piece.ReasoningContent != nil {
		t.hasContent = true
		t.content.WriteString(*piece.ReasoningContent)
	}
	t.plain.WriteString(piece.Reasoning)
	if present(piece.ExtraContent) {
		t.extra = piece.ExtraContent
	}
	for _, d := range piece.ReasoningDetails {
		t.addDetail(d)
	}
}

func (t *thoughts) addDetail(piece detail) {
	if len(t.details) == 0 || !t.details[len(t.details)-1].continuesWith(piece) {
		t.details = append(t.details, &growingDetail{fields: detail{}})
	}
	last := t.details[len(t.details)-1]
	for name, value := range piece {
		if name == streamedField[string(piece["type"])] {
			last.text.WriteString(gjson.ParseBytes(value).Str)
		}
		if !present(last.fields[name]) {
			last.fields[name] = value
		}
	}
}

func (d *growingDetail) continuesWith(piece detail) bool {
	return streamedField[string(piece["type"])] != "" && !present(d.fields["signature"]) &&
		bytes.Equal(d.fields["type"], piece["type"]) && bytes.Equal(d.fields["index"], piece["index"])
}

func (t *thoughts) whole() reasoning {
	whole := reasoning{Reasoning: t.plain.String(), ExtraContent: t.extra}
	if t.hasContent {
		whole.ReasoningContent = new(t.content.String())
	}
	for _, d := range t.details {
		if d.text.Len() > 0 {
			d.fields[streamedField[string(d.fields["type"])]] = wire.Quote(d.text.String())
		}
		whole.ReasoningDetails = append(whole.ReasoningDetails, d.fields)
	}
	return whole
}

func present(value json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", `""`}, string(value))
}
