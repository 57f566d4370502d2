package openai

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
	"errand/bot/llm/internal/wire/wiretest"
)

const (
	reasoningItem = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"sealed"}`
	messageItem   = `{"type":"message","id":"msg_1","role":"assistant","phase":"commentary","content":[{"type":"output_text","text":"Looking."}]}`
	callItem      = `{"type":"function_call","id":"fc_1","call_id":"c","name":"a","arguments":"{}","status":"completed"}`
	completed     = `{"type":"response.completed","response":{"status":"completed"}}`
)

func done(items ...string) (stream string) {
	for _, item := range items {
		stream += `{"type":"response.output_item.added"}` + "\n" + `{"type":"response.output_item.done","item":` + item + "}\n"
	}
	return stream
}

func TestItemsGoBackInOrderWithTheirPhase(t *testing.T) {
	all := "[" + reasoningItem + "," + messageItem + "," + callItem + "]"
	for _, stream := range []string{
		done(reasoningItem, messageItem, callItem) + completed,
		`{"type":"response.completed","response":{"output":` + all + `}}`,
	} {
		reply, err := wiretest.Read(t, &dialect{}, stream)
		require.NoError(t, err)
		assert.Equal(t, "Looking.", reply.Entry.Text)
		assert.Equal(t, []llm.Call{{ID: "c", Name: "a", Arguments: "{}"}}, reply.Entry.Calls)
		assert.True(t, strings.HasSuffix(gjson.GetBytes(wiretest.Replay(t, &dialect{}, reply), "input").Raw, all[1:]))
	}
}

func TestReasoningThatWasNotSentIsNotReferredTo(t *testing.T) {
	reply, err := wiretest.Read(t, &dialect{}, done(`{"type":"reasoning","id":"rs_1","summary":[]}`, callItem)+completed)
	require.NoError(t, err)
	assert.NotRegexp(t, "rs_1|fc_1", string(wiretest.Replay(t, &dialect{}, reply)))
}

func TestFailuresInsideAStreamAreErrors(t *testing.T) {
	for _, ending := range []string{
		`{"type":"response.failed","response":{"status":"failed","error":{"code":"server_error","message":"why"}}}`,
		`{"type":"error","code":"server_error","message":"why"}`,
		`{"error":{"code":"server_error","message":"why"}}`,
	} {
		_, err := wiretest.Read(t, &dialect{}, done(callItem)+ending+"\n"+completed)
		var failure *wire.Failure
		require.ErrorAs(t, err, &failure, ending)
		assert.Equal(t, "why", failure.Message)
	}
	for _, ending := range []string{"[DONE]", `{"type":"response.output_item.added"}` + "\n" + completed} {
		_, err := wiretest.Read(t, &dialect{}, done(callItem)+ending)
		assert.ErrorIs(t, err, wire.ErrCut, ending)
	}
}

func TestEndpoint(t *testing.T) {
	for base, want := range map[string]struct{ url, bearer, azureKey string }{
		"":                                      {"https://api.openai.com/v1/responses", "Bearer k", ""},
		"http://gateway.test/v1/responses?a=b":  {"http://gateway.test/v1/responses?a=b", "Bearer k", ""},
		"https://x.openai.azure.com":            {"https://x.openai.azure.com/openai/v1/responses", "", "k"},
		"https://x.openai.azure.com/openai/v1/": {"https://x.openai.azure.com/openai/v1/responses", "", "k"},
	} {
		e := endpoint(llm.Config{URL: base, Key: "k"})
		assert.Equal(t, []string{want.url, want.bearer, want.azureKey}, []string{e.URL.String(), e.Header.Get("Authorization"), e.Header.Get("Api-Key")})
	}
}

func FuzzStream(f *testing.F) {
	wiretest.Fuzz(f, &dialect{}, `{"type":"response.output_text.delta","delta":"Hi"}`+"\n"+done(reasoningItem, messageItem, callItem)+completed)
}
