package main

import (
	"cmp"
	"os"
	"strings"

	"errand/bot/llm"
	"errand/bot/llm/anthropic"
	"errand/bot/llm/compatible"
	"errand/bot/llm/openai"
	"errand/locales"
)

// A compatible server has no usual variable: another provider's key must not go to it.
var providers = map[string]struct {
	open        func(llm.Config) llm.Model
	keyVariable string
}{
	"anthropic":  {anthropic.New, "ANTHROPIC_API_KEY"},
	"openai":     {openai.New, "OPENAI_API_KEY"},
	"compatible": {open: compatible.New},
}

// model returns nil if none is set.
func (s settings) model() (llm.Model, error) {
	if s.Model == "" {
		return nil, nil
	}
	name, id, _ := strings.Cut(s.Model, "/")
	provider, known := providers[strings.ToLower(strings.TrimSpace(name))]
	key := cmp.Or(s.ModelKey, strings.TrimSpace(os.Getenv(provider.keyVariable)))
	switch id = strings.TrimSpace(id); {
	case !known || id == "":
		return nil, locales.E("settings.bad_model", "Value", s.Model)
	case s.ModelURL == "" && provider.keyVariable == "":
		return nil, locales.E("settings.needs", "Name", "ERRAND_MODEL="+s.Model, "Other", "ERRAND_MODEL_URL")
	case s.ModelURL == "" && key == "":
		return nil, locales.E("settings.needs", "Name", "ERRAND_MODEL="+s.Model, "Other", "ERRAND_MODEL_KEY")
	}
	return provider.open(llm.Config{Model: id, URL: s.ModelURL, Key: key, MaxOutput: int(s.ModelMaxOutput), IdleTimeout: s.ModelIdle}), nil
}
