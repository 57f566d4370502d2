package llm_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/bot/llm"
	"errand/bot/llm/anthropic"
	"errand/bot/llm/compatible"
	"errand/bot/llm/llmfake"
	"errand/bot/llm/openai"
)

type adapter func(llm.Config) llm.Model

var adapters = map[llmfake.API]adapter{
	llmfake.Compatible: compatible.New,
	llmfake.Anthropic:  anthropic.New,
	llmfake.OpenAI:     openai.New,
}

// onEveryAPI is how a test joins the conformance suite.
func onEveryAPI(t *testing.T, test func(t *testing.T, api llmfake.API, connect adapter)) {
	for _, api := range llmfake.APIs {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			test(t, api, adapters[api])
		})
	}
}

var lookup = llm.Tool{
	Name:        "tickets_lookup",
	Description: `Finds a "ticket".`,
	Schema:      json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer","maximum":9007199254740993}}}`),
}

func asking(text string) llm.Prompt {
	return llm.Prompt{System: "Be brief.", Tools: []llm.Tool{lookup}, History: []llm.Entry{{Role: llm.User, Text: text}}}
}

// collect reads a stream, and checks that it ends in one reply or one error.
func collect(t testing.TB, model llm.Model, prompt llm.Prompt) (pieces []string, reply *llm.Reply, failure error) {
	t.Helper()
	for event, err := range model.Stream(t.Context(), prompt) {
		require.True(t, reply == nil && failure == nil, "an event after the last")
		reply, failure = event.Reply, err
		if event.Text != "" {
			pieces = append(pieces, event.Text)
		}
	}
	require.NotEqual(t, reply == nil, failure == nil)
	return pieces, reply, failure
}

func answer(t testing.TB, model llm.Model, prompt llm.Prompt) llm.Reply {
	t.Helper()
	_, reply, err := collect(t, model, prompt)
	require.NoError(t, err)
	return *reply
}

// step adds the model's reply and a result for each call, and passes the history through storage.
func step(t testing.TB, model llm.Model, prompt *llm.Prompt) llm.Reply {
	t.Helper()
	reply := answer(t, model, *prompt)
	history := append(slices.Clone(prompt.History), reply.Entry)
	for _, call := range reply.Entry.Calls {
		history = append(history, llm.Entry{Role: llm.Result, CallID: call.ID, Text: "result of " + call.Arguments})
	}
	stored, err := json.Marshal(history)
	require.NoError(t, err)
	prompt.History = nil
	require.NoError(t, json.Unmarshal(stored, &prompt.History))
	return reply
}

func lastRequest(fake *llmfake.Server) llmfake.Request {
	requests := fake.Requests()
	return requests[len(requests)-1]
}
