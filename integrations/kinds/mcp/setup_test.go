package mcp

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp/mcpfake"
)

// A caller is one person at one server.
type caller struct {
	t    testing.TB
	kind *Kind
	conn kind.Conn
}

func newKind(t testing.TB, programs ...string) *Kind {
	k := New(Options{Programs: programs, Version: "1.2.3"})
	t.Cleanup(k.Close)
	return k
}

func callerAt(t testing.TB, url string) caller {
	guard, err := egress.New([]string{"127.0.0.1"})
	require.NoError(t, err)
	t.Cleanup(guard.Client().CloseIdleConnections)
	return caller{t, newKind(t), kind.Conn{Session: "ana", Integration: "desk", URL: url, Client: guard.Client()}}
}

func startFake(t testing.TB, tools ...mcpfake.Tool) (*mcpfake.Server, caller) {
	fake := mcpfake.Start(t, mcpfake.Options{Tools: tools})
	return fake, callerAt(t, fake.URL)
}

func serve(t testing.TB, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func replying(name string, reply mcpfake.Reply) mcpfake.Tool {
	return mcpfake.Tool{Name: name, Handler: func(mcpfake.Call) mcpfake.Reply { return reply }}
}

func (c caller) as(session string) caller {
	c.conn.Session = session
	return c
}

func (c caller) try(tool, arguments string) (kind.Result, error) {
	return c.kind.Call(c.t.Context(), c.conn, kind.Tool{Name: tool}, json.RawMessage(arguments))
}

func (c caller) call(tool, arguments string) kind.Result {
	c.t.Helper()
	return c.use(kind.Tool{Name: tool}, arguments)
}

func (c caller) use(tool kind.Tool, arguments string) kind.Result {
	c.t.Helper()
	result, err := c.kind.Call(c.t.Context(), c.conn, tool, json.RawMessage(arguments))
	require.NoError(c.t, err)
	return result
}

func (c caller) discover() kind.Offer {
	c.t.Helper()
	offer, err := c.kind.Discover(c.t.Context(), c.conn)
	require.NoError(c.t, err)
	return offer
}

// watching makes the caller want changes, and returns where they are reported.
func (c *caller) watching() <-chan struct{} {
	changes := make(chan struct{}, 100)
	c.conn.ToolsChanged = func() { changes <- struct{}{} }
	return changes
}

func byName(offer kind.Offer) map[string]kind.Tool {
	tools := map[string]kind.Tool{}
	for _, tool := range offer.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

func assertUnknown(t testing.TB, err error) {
	t.Helper()
	require.Error(t, err)
	assert.False(t, kind.Unrun(err), "claims that the call did not run: %v", err)
}

// A request is what a scripted server needs of a message.
type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		params
		ProtocolVersion string
	}
}

// scripted serves a sessionless server. The script returns an answer's result
// or error member, or nothing for the default: a handshake, or "no such method".
func scripted(script func(http.ResponseWriter, request) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var message request
		if json.NewDecoder(r.Body).Decode(&message) != nil || message.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		member := script(w, message)
		switch {
		case member == answered:
			return
		case member != "":
		case message.Method == "initialize":
			member = `"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{},"prompts":{}}}`
		default:
			member = `"error":{"code":-32601,"message":"Method not found"}`
		}
		_, _ = w.Write([]byte(`{"jsonrpc":"2.0","id":` + string(message.ID) + "," + member + "}"))
	}
}

// answered is what a script returns when it has written the answer itself.
const answered = "answered"
