package anthropic

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm"
	"errand/bot/llm/internal/wire"
	"errand/bot/llm/internal/wire/wiretest"
)

const blocks = `{"type":"message_start","message":{"usage":{"input_tokens":5,"cache_read_input_tokens":100,"cache_creation_input_tokens":20,"output_tokens":1}}}
{"type":"content_block_start","index":0,"content_block":{"type":"redacted_thinking","data":"opaque"}}
{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"One"}}
{"type":"content_block_start","index":2,"content_block":{"type":"thinking","thinking":"","signature":""}}
{"type":"content_block_delta","index":2,"delta":{"type":"signature_delta","signature":"sig"}}
{"type":"an_event_of_the_future"}
{"type":"content_block_start","index":3,"content_block":{"type":"text","text":""}}
{"type":"content_block_delta","index":3,"delta":{"type":"text_delta","text":"Two"}}
{"type":"content_block_start","index":4,"content_block":{"type":"tool_use","id":"t","name":"a","input":{},"caller":{"type":"direct"}}}
{"type":"content_block_delta","index":4,"delta":{"type":"input_json_delta","partial_json":"{\"x\":1}"}}
`

func stop(reason string) string {
	return `{"type":"message_delta","delta":{"stop_reason":"` + reason + `"},"usage":{"input_tokens":null,"output_tokens":9}}` + "\n" + `{"type":"message_stop"}`
}

func TestEveryBlockGoesBackInOrderWithAllItsFields(t *testing.T) {
	reply, err := wiretest.Read(t, dialect{}, blocks+stop("tool_use"))
	require.NoError(t, err)
	assert.Equal(t, "One\n\nTwo", reply.Entry.Text)
	assert.Equal(t, llm.Usage{Input: 125, Cached: 100, Output: 9}, reply.Usage)
	assert.JSONEq(t, `[{"type":"redacted_thinking","data":"opaque"},{"type":"text","text":"One"},
		{"type":"thinking","thinking":"","signature":"sig"},{"type":"text","text":"Two"},
		{"type":"tool_use","id":"t","name":"a","input":{"x":1},"caller":{"type":"direct"}}]`,
		gjson.GetBytes(wiretest.Replay(t, dialect{}, reply), "messages.1.content").Raw)
}

func TestAnUnfinishedTurnHoldsNoCalls(t *testing.T) {
	for _, reason := range []string{"model_context_window_exceeded", "pause_turn"} {
		reply, err := wiretest.Read(t, dialect{}, blocks+stop(reason))
		require.NoError(t, err)
		assert.Equal(t, llm.TooLong, reply.End)
		assert.Empty(t, reply.Entry.Calls)
	}
	_, err := wiretest.Read(t, dialect{}, blocks+`{"type":"message_stop"}`)
	assert.ErrorIs(t, err, wire.ErrCut)
	_, err = wiretest.Read(t, dialect{}, blocks+`{"type":"content_block_delta","index":9}`)
	assert.ErrorIs(t, err, wire.ErrNonsense)
}

func TestEndpoint(t *testing.T) {
	for base, want := range map[string]struct{ url, header, value string }{
		"":                          {"https://api.anthropic.com/v1/messages", "Authorization", "Bearer k"},
		"http://gateway.test/a/v1/": {"http://gateway.test/a/v1/messages", "Authorization", "Bearer k"},
		"https://x.services.ai.azure.com/anthropic": {"https://x.services.ai.azure.com/anthropic/v1/messages", "X-Api-Key", "k"},
	} {
		e := endpoint(llm.Config{URL: base, Key: "k\n"})
		assert.Equal(t, want.url, e.URL.String())
		assert.Equal(t, want.value, e.Header.Get(want.header), base)
	}
}

func FuzzStream(f *testing.F) { wiretest.Fuzz(f, dialect{}, blocks+stop("tool_use")) }
