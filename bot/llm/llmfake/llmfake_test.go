package llmfake_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm"
	"errand/bot/llm/compatible"
	"errand/bot/llm/llmfake"
)

// post sends the given fields, and returns why they were refused, if they were.
func post(t *testing.T, fake *llmfake.Server, path, fields string) string {
	body := `{"model":"fake-model","stream":true,"store":false,"max_tokens":9,` + fields + `}`
	request, err := http.NewRequest(http.MethodPost, fake.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + llmfake.Key}, "Anthropic-Version": {"1"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	require.NoError(t, err)
	refusal := strings.Join(fake.Refusals(), "")
	assert.Equal(t, refusal == "", response.StatusCode == http.StatusOK)
	return refusal
}

const user = `{"role":"user","content":"Hi"}`

func TestRefusesBadToolsAndUnpairedCalls(t *testing.T) {
	const (
		call   = `{"role":"assistant","tool_calls":[{"id":"c","function":{"name":"a","arguments":"{}"}}]}`
		result = `{"role":"tool","tool_call_id":"c","content":"ok"}`
	)
	tool := func(name, schema string) string {
		return `"messages":[` + user + `],"tools":[{"function":{"name":"` + name + `","parameters":` + schema + `}}]`
	}
	fake := llmfake.Start(t, llmfake.Sequence(llmfake.Say("Hello")))
	for fields, why := range map[string]string{
		tool("a.b", `{"type":"object","properties":{}}`):                       "name",
		tool(strings.Repeat("a", 65), `{"type":"object","properties":{}}`):     "name",
		tool("a", `{"type":"object","properties":{},"anyOf":[{}]}`):            "top level",
		tool("a", `{"type":"object","properties":{"t<":{}}}`):                  "property key",
		tool("a", `{"type":"object","properties":{"l":{"type":"array"}}}`):     "missing items",
		`"messages":[` + user + `,` + call + `,` + user + `,` + result + `]`:   "no result straight after",
		`"messages":[` + user + `,` + result + `]`:                             "no such call",
		`"messages":[` + user + `,` + call + `,` + result + `,` + result + `]`: "no such call",
	} {
		assert.Contains(t, post(t, fake, "/chat/completions", fields), why)
	}
	assert.Empty(t, fake.Requests())
	assert.Empty(t, post(t, fake, "/chat/completions", `"messages":[`+user+`,`+call+`,`+result+`]`))
}

func TestRefusesThinkingThatWasChangedLostOrMoved(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"A thought <signed> with s1","signature":"s1"},`
	const next = `"messages":[` + user + `,{"role":"assistant","content":[` + thinking + `{"type":"tool_use","id":"c","name":"a","input":{}}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"ok"}]}]`
	fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Signature: "s1", Calls: []llm.Call{{ID: "c", Name: "a"}}}, llmfake.Say("Done")))
	require.Empty(t, post(t, fake, "/messages", `"messages":[`+user+`]`))

	assert.Empty(t, post(t, fake, "/messages", next))
	assert.Contains(t, post(t, fake, "/messages", strings.Replace(next, "A thought", "Another", 1)), "cannot be modified")
	assert.Contains(t, post(t, fake, "/messages", strings.ReplaceAll(next, "s1", "s2")), "invalid signature")
	assert.Contains(t, post(t, fake, "/messages", strings.Replace(next, thinking, "", 1)), "missing its signature")
	assert.Contains(t, post(t, fake, "/messages", `"system":"New",`+next), "different conversation")
	assert.Empty(t, post(t, fake, "/messages", `"system":"New",`+strings.Replace(next, thinking, "", 1)))
}

func TestAHeldReplyWaitsForItsRelease(t *testing.T) {
	hold := llmfake.NewHold()
	fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Text: "Late", Hold: hold}))
	events := make(chan llm.Event, 2)
	go func() {
		for event, err := range compatible.New(fake.Config()).Stream(t.Context(), llm.Prompt{History: []llm.Entry{{Role: llm.User, Text: "Hi"}}}) {
			assert.NoError(t, err)
			events <- event
		}
	}()

	assert.Equal(t, llmfake.Compatible, fake.Await(t, func(r llmfake.Request) bool { return r.Asked() == "Hi" }).API)
	hold.Reached(t)
	assert.Empty(t, events)
	hold.Release()
	assert.Equal(t, "Late", (<-events).Text)
	assert.NotNil(t, (<-events).Reply)
}
