package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kind"
)

func callerOf(t *testing.T, command []string, env ...string) caller {
	return caller{t, newKind(t, kind.CommandLine(command[:2])), kind.Conn{Session: "ana", Integration: "desk", Command: command, Env: env}}
}

func TestServerEverything(t *testing.T) {
	const program = "mcp-server-everything"
	for name, start := range map[string]func(*testing.T) caller{
		"streamable": func(t *testing.T) caller { return callerAt(t, peers.Serve(t, program, "streamableHttp")+"/mcp") },
		"sse":        func(t *testing.T) caller { return callerAt(t, peers.Serve(t, program, "sse")+"/sse") },
		"stdio":      func(t *testing.T) caller { return callerOf(t, peers.Command(t, program, "stdio")) },
	} {
		t.Run(name, func(t *testing.T) {
			ana := start(t)
			tools := byName(ana.discover())

			assert.Equal(t, "Echo: grüß <dich>", ana.use(tools["echo"], `{"message":"grüß <dich>"}`).Text)
			assert.True(t, tools["echo"].ReadOnly)
			assert.True(t, ana.use(tools["get-sum"], `{"a":"one"}`).IsError)
			assert.True(t, json.Valid([]byte(ana.use(tools["get-structured-content"], `{"location":"Chicago"}`).Text)), "said once")
			images := ana.use(tools["get-tiny-image"], "{}").Images
			require.Len(t, images, 1)
			assert.Equal(t, "\x89PNG", string(images[0].Data[:4]))
			assert.Contains(t, ana.use(tools["get-resource-links"], `{"count":1}`).Text, "[resource_link, demo://")
			assert.Contains(t, ana.use(tools["get-resource-reference"], "{}").Text, "[resource, demo://")
			assert.Contains(t, ana.use(tools["trigger-long-running-operation"], `{"duration":0.01,"steps":2}`).Text, "completed")

			var resources listing
			require.NoError(t, json.Unmarshal([]byte(ana.use(tools["list_resources"], "{}").Text), &resources))
			require.NotEmpty(t, resources.Resources)
			assert.NotEmpty(t, resources.Templates)
			assert.Contains(t, ana.use(tools["read_resource"], fmt.Sprintf(`{"uri":%q}`, resources.Resources[0].URI)).Text, "Everything")
			assert.Contains(t, ana.use(tools["list_prompts"], "{}").Text, `"args-prompt"`)
			assert.Contains(t, ana.use(tools["get_prompt"], `{"name":"args-prompt","arguments":{"city":"Bonn"}}`).Text, "Bonn")
		})
	}
}

func TestAForcedTransportIsTheOnlyOneTried(t *testing.T) {
	ana := callerAt(t, peers.Serve(t, "mcp-server-everything", "sse")+"/sse")
	ana.conn.Transport = kind.StreamableHTTP
	_, err := ana.try("echo", `{"message":"hi"}`)
	assert.ErrorIs(t, err, kind.ErrRefused)

	ana.conn.Transport = kind.SSE
	assert.Equal(t, "Echo: hi", ana.call("echo", `{"message":"hi"}`).Text)
}

func TestAProgramSeesOnlyItsOwnSettings(t *testing.T) {
	t.Setenv("ERRAND_KEY", "master")
	ana := callerOf(t, peers.Command(t, "mcp-server-everything", "stdio"), "DESK_TOKEN=ana")
	var env map[string]string
	require.NoError(t, json.Unmarshal([]byte(ana.call("get-env", "{}").Text), &env))
	assert.Equal(t, "ana", env["DESK_TOKEN"])
	assert.Subset(t, append([]string{"DESK_TOKEN", "__CF_USER_TEXT_ENCODING"}, inherited...), slices.Collect(maps.Keys(env)))
}

func TestServerFilesystem(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "note.txt")
	ana := callerOf(t, peers.Command(t, "mcp-server-filesystem", folder))
	tools := byName(ana.discover())
	assert.NotContains(t, tools, "list_prompts")
	assert.False(t, tools["write_file"].ReadOnly)

	ana.use(tools["write_file"], fmt.Sprintf(`{"path":%q,"content":"one\ntwo"}`, file))

	written, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "one\ntwo", string(written))
	assert.Equal(t, "one\ntwo", ana.use(tools["read_text_file"], fmt.Sprintf(`{"path":%q}`, file)).Text)
	assert.True(t, ana.use(tools["read_text_file"], fmt.Sprintf(`{"path":%q}`, file+".missing")).IsError)
}

func TestServerMemory(t *testing.T) {
	memory := func() string { return "MEMORY_FILE_PATH=" + filepath.Join(t.TempDir(), "memory.jsonl") }
	ana := callerOf(t, peers.Command(t, "mcp-server-memory"), memory())
	ben := ana.as("ben")
	ben.conn.Env = []string{memory()}

	created := ana.call("create_entities", `{"entities":[{"name":"EMEA","entityType":"region","observations":[]}]}`)

	assert.True(t, json.Valid([]byte(created.Text)), "said once")
	assert.Contains(t, ana.call("read_graph", "{}").Text, "EMEA")
	assert.NotContains(t, ben.call("read_graph", "{}").Text, "EMEA")
}
