// Package openai speaks the Responses API, at OpenAI or on Azure.
package openai

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"sync/atomic"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
)

const (
	provider   = "openai"
	defaultURL = "https://api.openai.com/v1"
)

// New returns a model at OpenAI, or at config.URL. On Azure, that is the
// resource's address, and config.Model is the deployment.
func New(config llm.Config) llm.Model {
	return wire.New(config, endpoint(config), &dialect{model: config.Model, maxOutput: max(config.MaxOutput, 0)})
}

func endpoint(config llm.Config) wire.Endpoint {
	endpoint := wire.NewEndpoint(cmp.Or(config.URL, defaultURL), "responses", config.Key)
	if endpoint.OnAzure() {
		endpoint.MoveKey("Api-Key")
		if endpoint.URL.Path == "/responses" {
			endpoint.URL.Path = "/openai/v1/responses"
		}
	}
	return endpoint
}

type dialect struct {
	model     string
	maxOutput int
	// A model that does not reason may refuse to be asked for its reasoning.
	refusesInclude atomic.Bool
}

// In strict mode, the default, every optional parameter would be required.
var toolLayout = wire.ToolLayout{Open: `{"type":"function","strict":false,`, SchemaKey: "parameters", Close: `}`}

func (d *dialect) Request(prompt llm.Prompt) ([]byte, wire.Reader, error) {
	r := request{
		Model: d.model, Stream: true, Store: false, MaxOutputTokens: d.maxOutput,
		PromptCacheKey: prompt.CacheKey, Instructions: prompt.System,
		Input: input(wire.UniqueIDs(wire.Tidy(prompt.History, provider, d.model))),
	}
	if len(r.PromptCacheKey) > 2*sha256.Size { // the API's limit is 64
		r.PromptCacheKey = fmt.Sprintf("%x", sha256.Sum256([]byte(r.PromptCacheKey)))
	}
	if !d.refusesInclude.Load() {
		r.Include = []string{"reasoning.encrypted_content"}
	}
	body, err := wire.Body(r, prompt.Tools, toolLayout)
	return body, &reader{model: d.model}, err
}

func (d *dialect) Learn(body []byte, refusal string) bool {
	options, _, _ := bytes.Cut(body, []byte(`"input":`))
	learned := strings.Contains(strings.ToLower(refusal), "encrypted content is not supported") && bytes.Contains(options, []byte(`"include":`))
	if learned {
		d.refusesInclude.Store(true)
	}
	return learned
}
