package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

// program allows an npm server, and returns its "command" key.
func program(t *testing.T, o *harness.Office, name string, args ...string) string {
	command := peers.Command(t, name, args...)
	o.Set(fmt.Sprintf("ERRAND_PROGRAMS=%q %q", command[0], command[1]))
	list, err := json.Marshal(command)
	require.NoError(t, err)
	return "command: " + string(list)
}

func TestServerEverythingOnEachTransport(t *testing.T) {
	t.Parallel()
	const server = "mcp-server-everything"
	listening := func(transport, path string) func(*testing.T, *harness.Office) string {
		return func(t *testing.T, o *harness.Office) string {
			url := peers.Serve(t, server, transport)
			o.Allow(url)
			return "url: " + url + path
		}
	}
	for name, start := range map[string]func(*testing.T, *harness.Office) string{
		"streamable": listening("streamableHttp", "/mcp"),
		"sse":        listening("sse", "/sse"),
		"stdio":      func(t *testing.T, o *harness.Office) string { return program(t, o, server, "stdio") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := harness.New(t)
			o.Open(everyoneGets("all", start(t, o)+", permissions: {tools: {get-sum: confirm}}"))

			assert.Contains(t, o.Ana.Asks(`use all_echo {"message":"Grüße"}`).Text, "Echo: Grüße")
			o.Ana.Asks("use all_get-tiny-image {}")
			assert.Contains(t, string(o.LastPrompt().Body), "data:image/png;base64,")

			card := o.Ana.GetsCard(`use all_get-sum {"a":40,"b":2}`)
			o.Restart()
			assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "is 42")

			const document = "demo://resource/static/document/architecture.md"
			assert.Contains(t, o.Ana.Says("resources")[0].Text, document)
			assert.Contains(t, o.Ana.Says("resource all " + document)[0].Text, "Architecture")
			assert.Contains(t, o.Ana.Says("prompts all")[0].Text, "args-prompt")
			assert.Contains(t, o.Ana.Asks("prompt all args-prompt city=Bonn").Text, "Treat it as my request")
			history := o.LastPrompt().History
			assert.Contains(t, history[len(history)-2].Text, "weather in Bonn")
			assert.Equal(t, []string{"call.finished done"}, o.Trail("all_read_resource"))
		})
	}
}

func TestAProgramMustBeListedAndSeesOnlyItsOwnSettings(t *testing.T) {
	t.Parallel()
	o := harness.New(t, "ERRAND_KEY="+harness.MasterKey)
	o.Apply(harness.Workspace(o.Desk.URL))
	o.Apply(everyoneGets("all", program(t, o, "mcp-server-everything", "stdio")+`, env: {REGION: north, API_TOKEN: "${TEAM_KEY}"}`))
	getEnv := []string{"call", "--as", "ana@example.com", "all_get-env"}

	var env map[string]string
	require.NoError(t, json.Unmarshal([]byte(o.Run(getEnv...)), &env))
	assert.Equal(t, map[string]string{"PATH": os.Getenv("PATH"), "HOME": o.Folder, "REGION": "north", "API_TOKEN": "[secret]"}, env)

	o.Set("ERRAND_PROGRAMS=")
	refused := o.Try("", getEnv...)
	assert.Equal(t, 1, refused.Status)
	assert.Contains(t, refused.Stderr, "ERRAND_PROGRAMS")
}

func TestServerFilesystemWritesOnlyOnceConfirmed(t *testing.T) {
	t.Parallel()
	o, folder := harness.New(t), t.TempDir()
	file := filepath.Join(folder, "note.txt")
	o.Open(everyoneGets("files", program(t, o, "mcp-server-filesystem", folder)))

	card := o.Ana.GetsCard(fmt.Sprintf(`use files_write_file {"path":%q,"content":"Buy toner"}`, file))
	assert.NoFileExists(t, file)
	o.Ana.Clicks(card, "confirm")

	assert.FileExists(t, file)
	assert.Contains(t, o.Ana.Asks(fmt.Sprintf(`use files_read_text_file {"path":%q}`, file)).Text, "Result: Buy toner")
}

func TestServerMemoryKeepsEachAccountsGraphApart(t *testing.T) {
	t.Parallel()
	o, folder := harness.New(t), t.TempDir()
	o.Open(everyoneGets("memory", program(t, o, "mcp-server-memory")+fmt.Sprintf(`,
  parameters: [{name: MEMORY_FILE_PATH, in: env, from: account}],
  accounts: [{owner: ana@example.com, values: {MEMORY_FILE_PATH: %q}}, {owner: ben@example.com, values: {MEMORY_FILE_PATH: %q}}]`,
		filepath.Join(folder, "ana"), filepath.Join(folder, "ben"))))

	card := o.Ana.GetsCard(`use memory_create_entities {"entities":[{"name":"EMEA","entityType":"region","observations":["is mine"]}]}`)
	assert.Contains(t, card.Text, "entities[1].name: EMEA")
	o.Ana.Clicks(card, "confirm")

	assert.Contains(t, o.Ana.Asks("use memory_read_graph {}").Text, "EMEA")
	assert.Regexp(t, `"entities": ?\[\]`, o.Ben.Asks("use memory_read_graph {}").Text)
}
