package llm_test

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/llm"
	"errand/bot/llm/llmfake"
)

func TestTextStreamsAndTokensAreCounted(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		usage := llm.Usage{Input: 1200, Cached: 1000, Output: 7}
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Text: "Grüße <an> alle", Usage: usage}))
		prompt := asking("Hello")

		pieces, reply, err := collect(t, connect(fake.Config()), prompt)

		require.NoError(t, err)
		assert.Equal(t, []string{"Grüße ", "<an> ", "alle"}, pieces)
		reply.Entry.Raw = nil
		assert.Equal(t, llm.Reply{Entry: llm.Entry{Role: llm.Assistant, Text: "Grüße <an> alle"}, End: llm.Complete, Usage: usage}, *reply)
		sent := lastRequest(fake)
		assert.Equal(t, prompt, llm.Prompt{System: sent.System, Tools: sent.Tools, History: sent.History})
	})
}

func TestFirstWordsArriveWhileTheModelStillWrites(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		hold := llmfake.NewHold()
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Text: "One two", HoldAfterText: hold}))
		var text string
		for event, err := range connect(fake.Config()).Stream(t.Context(), asking("Count")) {
			require.NoError(t, err)
			text += event.Text
			hold.Release()
		}
		assert.Equal(t, "One two", text)
	})
}

func TestParallelCallsKeepTheirDigitsAndMeetTheirResults(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		calls := []llm.Call{
			{ID: "a", Name: lookup.Name, Arguments: `{"id":9007199254740993}`},
			{ID: "b", Name: lookup.Name, Arguments: `{"id":2}`},
		}
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Text: "Looking.", Calls: calls}, llmfake.Say("Both are open.")))
		model, prompt := connect(fake.Config()), asking("Status?")

		assert.Equal(t, calls, step(t, model, &prompt).Entry.Calls)
		prompt.History = append(prompt.History, llm.Entry{Role: llm.User, Text: "Hurry"}, llm.Entry{Role: llm.User, Text: "Please"})
		assert.Equal(t, "Both are open.", answer(t, model, prompt).Entry.Text)

		prompt.History[1].Raw = nil
		assert.Equal(t, prompt.History, lastRequest(fake).History)
	})
}

func TestMalformedCallsReachTheCallerAndDoNotSpoilTheHistory(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Signature: "s", Calls: []llm.Call{
			{Name: lookup.Name, Arguments: `{"id":`},
			{Name: lookup.Name},
		}}, llmfake.Call("multi_tool_use.parallel", `[1]`), llmfake.Say("Sorry.")))
		model, prompt := connect(fake.Config()), asking("Status?")

		calls := step(t, model, &prompt).Entry.Calls
		require.Len(t, calls, 2)
		assert.Equal(t, []string{`{"id":`, `{}`}, []string{calls[0].Arguments, calls[1].Arguments})
		assert.Equal(t, "multi_tool_use.parallel", step(t, model, &prompt).Entry.Calls[0].Name)
		assert.Equal(t, "Sorry.", answer(t, model, prompt).Entry.Text)
	})
}

func TestRepeatedCallIDsBecomeDistinct(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		twins := llmfake.Reply{Calls: []llm.Call{{ID: "0", Name: lookup.Name, Arguments: `{"id":1}`}, {ID: "0", Name: lookup.Name, Arguments: `{"id":2}`}}}
		fake := llmfake.Start(t, llmfake.Sequence(twins))
		model, prompt := connect(fake.Config()), asking("Status?")
		for range 3 {
			calls := step(t, model, &prompt).Entry.Calls
			require.Len(t, calls, 2)
			assert.NotEqual(t, calls[0].ID, calls[1].ID)
		}
	})
}

func TestSignaturesSurviveStorageAndARestart(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		first, second := llmfake.Call(lookup.Name, `{"q": "a < b"}`), llmfake.Say("Open.")
		first.Signature, second.Signature = "c2ln+/1=", "c2ln+/2="
		fake := llmfake.Start(t, llmfake.Sequence(first, second, llmfake.Say("Welcome.")))
		prompt := asking("Status \xff?")

		step(t, connect(fake.Config()), &prompt)
		step(t, connect(fake.Config()), &prompt)
		prompt.History = append(prompt.History, llm.Entry{Role: llm.User, Text: "Thanks"})
		step(t, connect(fake.Config()), &prompt)

		assert.Equal(t, []string{"", first.Signature, "", second.Signature, ""}, lastRequest(fake).Signatures)
	})
}

func TestAnthropicThinkingIsDroppedOnceItsPromptChanges(t *testing.T) {
	changes := map[string]func(*llm.Prompt){
		"system prompt": func(p *llm.Prompt) { p.System = "Be thorough." },
		"tool list":     func(p *llm.Prompt) { p.Tools = append(p.Tools, llm.Tool{Name: "clock"}) },
		"schema":        func(p *llm.Prompt) { p.Tools[0].Schema = nil },
		"compaction":    func(p *llm.Prompt) { p.History[0].Text = "Summary: they asked for a status." },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			fake := llmfake.Start(t, func(r llmfake.Request) llmfake.Reply {
				reply := llmfake.Call(lookup.Name, `{}`)
				reply.Signature = strings.Repeat("s", len(r.History))
				return reply
			})
			model, prompt := adapters[llmfake.Anthropic](fake.Config()), asking("Status?")
			step(t, model, &prompt)
			change(&prompt)
			step(t, model, &prompt)
			step(t, model, &prompt)

			assert.Equal(t, []string{"", "", "", "sss", ""}, lastRequest(fake).Signatures, "only the turn made after the change keeps its thinking")
		})
	}
}

func TestAConversationMovesBetweenProviders(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, from llmfake.API, connect adapter) {
		for _, to := range slices.DeleteFunc(slices.Clone(llmfake.APIs), func(api llmfake.API) bool { return api == from }) {
			signed := llmfake.Reply{Text: "Looking.", Signature: "s", Calls: []llm.Call{{ID: "functions.lookup:0", Name: lookup.Name, Arguments: `{"id":1}`}}}
			fake := llmfake.Start(t, llmfake.Sequence(signed, llmfake.Say("Open.")))
			prompt := asking("Status?")
			step(t, connect(fake.Config()), &prompt)
			step(t, adapters[to](fake.Config()), &prompt)

			sent := lastRequest(fake)
			assert.Equal(t, []string{"", "", ""}, sent.Signatures)
			assert.Equal(t, "Looking.", sent.History[1].Text)
			assert.Equal(t, `{"id":1}`, sent.History[1].Calls[0].Arguments)
		}
	})
}

func TestRefusedReasoningIsLeftOutOfASecondTry(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		oldAccount := llmfake.Start(t, llmfake.Sequence(llmfake.Reply{Text: "Hi.", Signature: "old"}))
		newAccount := llmfake.Start(t, llmfake.Sequence(llmfake.Say("Still here.")))
		prompt := asking("Hello")
		step(t, connect(oldAccount.Config()), &prompt)
		prompt.History = append(prompt.History, llm.Entry{Role: llm.User, Text: "Hello?"})

		assert.Equal(t, "Still here.", answer(t, connect(newAccount.Config()), prompt).Entry.Text)
		assert.Equal(t, []string{"entry 1: invalid signature"}, newAccount.Refusals())
		assert.NotNil(t, prompt.History[1].Raw, "the caller's history is not changed")
	})
}

func picture(t *testing.T) []byte {
	var encoded bytes.Buffer
	require.NoError(t, png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 2, 2))))
	return encoded.Bytes()
}

func TestImagesInResultsReachTheModelIfItCanReadThem(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		two := llmfake.Reply{Calls: []llm.Call{{Name: lookup.Name}, {Name: lookup.Name}}}
		fake := llmfake.Start(t, llmfake.Sequence(two, llmfake.Say("A square.")))
		model, prompt := connect(fake.Config()), asking("Show me")
		step(t, model, &prompt)
		prompt.History[2].Images = []llm.Image{{MediaType: "image/jpeg", Data: picture(t)}}
		prompt.History[3].Images = []llm.Image{
			{MediaType: "image/svg+xml", Data: []byte("<svg/>")},
			{MediaType: "image/png", Data: append(picture(t), make([]byte, 4<<20)...)},
		}
		answer(t, model, prompt)

		results := lastRequest(fake).Results()
		require.Len(t, results, 2)
		assert.Equal(t, []llm.Image{{MediaType: "image/png", Data: picture(t)}}, results[0].Images)
		assert.Empty(t, results[1].Images)
		assert.Equal(t, 2, strings.Count(results[1].Text, "left out"))
	})
}

func TestEmptyEntriesAndInvalidTextAreSentInAFormThatIsAccepted(t *testing.T) {
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Say("Yes.")))
		answer(t, connect(fake.Config()), llm.Prompt{History: []llm.Entry{
			{Role: llm.User, Text: " "},
			{Role: llm.Assistant, Text: "\n"},
			{Role: llm.User, Text: "bad \xff\x00"},
			{Role: llm.Assistant, Calls: []llm.Call{{ID: "a", Name: "gone"}}},
			{Role: llm.Result, CallID: "a", IsError: true},
		}})

		sent := lastRequest(fake)
		assert.Len(t, sent.History, 4)
		assert.Equal(t, "bad \uFFFD\x00", sent.Asked())
	})
}

func TestOutputLimitAndCachingAreAskedFor(t *testing.T) {
	wanted := map[llmfake.API]map[string]string{
		llmfake.Compatible: {"max_tokens": "500", "stream_options.include_usage": "true"},
		llmfake.Anthropic:  {"max_tokens": "500", "cache_control.type": "ephemeral", "system.0.cache_control.type": "ephemeral"},
		llmfake.OpenAI:     {"max_output_tokens": "500", "prompt_cache_key": "ada", "include.0": "reasoning.encrypted_content"},
	}
	onEveryAPI(t, func(t *testing.T, api llmfake.API, connect adapter) {
		fake := llmfake.Start(t, llmfake.Sequence(llmfake.Say("Yes.")))
		config, prompt := fake.Config(), asking("Hello")
		config.MaxOutput = 500
		for _, prompt.CacheKey = range []string{strings.Repeat("long", 20), "ada"} {
			answer(t, connect(config), prompt)
		}
		for path, value := range wanted[api] {
			assert.Equal(t, value, gjson.GetBytes(lastRequest(fake).Body, path).String(), path)
		}
	})
}
