// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"strings"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

const (
	provider   = "anthropic"
	defaultURL = "https://api.anthropic.com"
	apiVersion = "2026-10-21"
	// The API demands a limit, and thinking counts towards it.
	defaultMaxOutput = 16000
)

// New returns a model at Anthropic, or at config.URL with or without its /v1.
func New(config llm.Config) llm.Model {
	return wire.New(config, endpoint(config), dialect{
		model:     config.Model,
		maxOutput: cmp.Or(max(config.MaxOutput, 0), defaultMaxOutput),
	})
}

func endpoint(config llm.Config) wire.Endpoint {
	base := strings.TrimSuffix(strings.TrimRight(cmp.Or(config.URL, defaultURL), "/"), "/v1")
	endpoint := wire.NewEndpoint(base, "v1/messages", config.Key)
	endpoint.Header.Set("Anthropic-Version", apiVersion)
	if endpoint.OnAzure() {
		endpoint.MoveKey("X-Api-Key")
	}
	return endpoint
}

type dialect struct {
	model     string
	maxOutput int
}

var toolLayout = wire.ToolLayout{Open: `{`, SchemaKey: "input_schema", Close: `}`}

func (d dialect) Request(prompt llm.Prompt) ([]byte, wire.Reader, error) {
	history := wire.UniqueIDs(wire.Tidy(prompt.History, provider, d.model))
	binding := dropUnboundThinking(prompt.System, prompt.Tools, history)
	// One mark follows the conversation's end. The other lets conversations share tools and system prompt.
	r := request{Model: d.model, MaxTokens: d.maxOutput, Stream: true, CacheControl: ephemeral, Messages: messages(history)}
	if strings.TrimSpace(prompt.System) != "" {
		r.System = []block{{Type: "text", Text: prompt.System, CacheControl: ephemeral}}
	}
	body, err := wire.Body(r, prompt.Tools, toolLayout)
	return body, &reader{raw: llm.Raw{Provider: provider, Model: d.model, Binding: binding}}, err
}
