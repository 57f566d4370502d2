package llm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm"
	"errand/bot/llm/llmfake"
	"errand/cmd/errand/e2e/peers"
	"errand/locales"
)

// aimock is someone else's reading of the three APIs, so it catches what our
// adapters and our stand-in would get wrong together.
func TestAgainstAimock(t *testing.T) {
	config := llm.Config{Model: "any", Key: "any-key", URL: peers.Serve(t, "llmock", "--fixtures", "testdata/aimock.json", "--chunk-size", "5") + "/v1"}
	onEveryAPI(t, func(t *testing.T, _ llmfake.API, connect adapter) {
		model, prompt := connect(config), asking("Check both tickets")

		first := step(t, model, &prompt).Entry
		assert.Equal(t, "Looking them up.", first.Text)
		assert.Equal(t, []llm.Call{
			{ID: "call_first", Name: lookup.Name, Arguments: `{"id":1}`},
			{ID: "call_second", Name: lookup.Name, Arguments: `{"id":2}`},
		}, first.Calls)

		pieces, second, err := collect(t, model, prompt)
		require.NoError(t, err)
		assert.Equal(t, "Both tickets are open, and nobody works on them.", second.Entry.Text)
		assert.Greater(t, len(pieces), 1)

		limited := answer(t, model, asking("limit"))
		assert.Equal(t, llm.TooLong, limited.End)
		assert.Empty(t, limited.Entry.Calls)

		for question, id := range map[string]string{"cut": "llm.cut", "key": "llm.key_refused"} {
			_, _, err := collect(t, model, asking(question))
			require.Error(t, err)
			assert.Equal(t, id, locales.Of(err).ID)
		}
	})
}
