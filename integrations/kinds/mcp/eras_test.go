package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
)

// libraryServer is mcp-go's own server, which checks the stateless protocol's headers.
func libraryServer(options ...server.ServerOption) *server.MCPServer {
	s := server.NewMCPServer("library", "1", append(options, server.WithToolCapabilities(true))...)
	echo := func(_ context.Context, r protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		return protocol.NewToolResultText(r.Header.Get("Mcp-Protocol-Version") + " " + r.Header.Get("Mcp-Param-Region")), nil
	}
	s.AddTool(protocol.NewToolWithRawSchema("größe", "", json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)), echo)
	s.AddResource(protocol.NewResource("doc://a", "A"), func(context.Context, protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
		return []protocol.ResourceContents{protocol.TextResourceContents{URI: "doc://a", Text: "text of A"}}, nil
	})
	return s
}

const refusalOfInitialize = `"error":{"code":-32022,"message":"Unsupported protocol version","data":{"supported":["2026-07-28"]}}`

func statelessOnly(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"method":"initialize"`)) {
			http.Error(w, `{"jsonrpc":"2.0","id":1,`+refusalOfInitialize+"}", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	}
}

func TestAStatelessServer(t *testing.T) {
	library := libraryServer()
	listening := make(chan struct{}, 10)
	handler := statelessOnly(server.NewStreamableHTTPServer(library))
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "subscriptions/listen" {
			w = flushSignal{w, listening}
		}
		handler(w, r)
	}))
	changes := ana.watching()

	tools := byName(ana.discover())

	assert.Equal(t, "2026-07-28 eu", ana.use(tools["größe"], `{"region":"eu"}`).Text)
	assert.Equal(t, "text of A", ana.use(tools["read_resource"], `{"uri":"doc://a"}`).Text)
	<-listening
	library.DeleteTools("größe")
	<-changes
	assert.NotContains(t, byName(ana.discover()), "größe")
}

type flushSignal struct {
	http.ResponseWriter
	flushed chan<- struct{}
}

func (f flushSignal) Flush() {
	f.ResponseWriter.(http.Flusher).Flush()
	f.flushed <- struct{}{}
}

func TestAServerOfBothErasGetsASession(t *testing.T) {
	ana := callerAt(t, serve(t, server.NewStreamableHTTPServer(libraryServer()).ServeHTTP))
	assert.Equal(t, "2025-11-25 ", ana.call("größe", "{}").Text)
}

func TestAServerThatInsistsOnAnOlderVersion(t *testing.T) {
	ana := callerAt(t, serve(t, scripted(func(_ http.ResponseWriter, r request) string {
		switch {
		case r.Method == "tools/call":
			return `"result":{"content":[{"type":"text","text":"ran"}]}`
		case r.Params.ProtocolVersion != "2025-06-18":
			return `"error":{"code":-32602,"message":"Unsupported protocol version","data":{"supported":["2025-06-18"]}}`
		}
		return ""
	})))
	assert.Equal(t, "ran", ana.call("find", "{}").Text)
}

func TestACallInSeveralRounds(t *testing.T) {
	ana := callerAt(t, serve(t, scripted(func(_ http.ResponseWriter, r request) string {
		const again = `"result":{"resultType":"input_required","requestState":"half"%s}`
		switch {
		case r.Method == "initialize":
			return refusalOfInitialize
		case r.Method == "server/discover":
			return `"result":{"supportedVersions":["2026-07-28"],"capabilities":{}}`
		case r.Params.Name == "asks":
			return fmt.Sprintf(again, `,"inputRequests":{"sure":{"method":"sampling/createMessage"}}`)
		case r.Params.RequestState == "", r.Params.Name == "endless":
			return fmt.Sprintf(again, "")
		case r.Params.Name == "finishes":
			return `"result":{"resultType":"complete","content":[{"type":"text","text":"done"}]}`
		}
		return ""
	})))

	assert.Equal(t, "done", ana.call("finishes", "{}").Text)
	for _, tool := range []string{"asks", "endless", "refused-halfway"} {
		_, err := ana.try(tool, "{}")
		assertUnknown(t, err)
	}
}

func TestAnSSEStreamThatBreaks(t *testing.T) {
	library, cut := libraryServer(), make(chan struct{})
	library.AddTool(protocol.NewTool("order"), func(context.Context, protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		cut <- struct{}{}
		<-t.Context().Done()
		return protocol.NewToolResultText("too late"), nil
	})
	sse := server.NewSSEServer(library, server.WithUseFullURLForMessageEndpoint(false))
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("key") != "hush" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if r.Method == http.MethodGet {
			ctx, stop := context.WithCancel(r.Context())
			defer stop()
			r = r.WithContext(ctx)
			go func() {
				select {
				case <-cut:
					stop()
				case <-ctx.Done():
				}
			}()
		}
		sse.ServeHTTP(w, r)
	})+"/sse?key=hush")

	_, err := ana.try("order", "{}")

	assertUnknown(t, err)
	assert.False(t, ana.call("größe", "{}").IsError, "the next call opens a new stream")
}

func TestLargeResultsOverSSE(t *testing.T) {
	library := libraryServer()
	library.AddTool(protocol.NewTool("dump"), func(_ context.Context, r protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		return protocol.NewToolResultText(strings.Repeat("x", r.GetInt("mib", 0)<<20)), nil
	})
	ana := callerAt(t, serve(t, server.NewSSEServer(library, server.WithUseFullURLForMessageEndpoint(false)).ServeHTTP)+"/sse")

	_, err := ana.try("dump", `{"mib":33}`)

	assertUnknown(t, err)
	assert.ErrorContains(t, err, "32 MiB")
	assert.Equal(t, 10<<20, len(ana.call("dump", `{"mib":10}`).Text))
}

func TestAnSSEServerCannotSendCredentialsElsewhere(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to another origin") })
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "event: endpoint\ndata: %s/message\n\n", elsewhere)
	}))
	ana.conn.Transport = kind.SSE
	_, err := ana.try("find", "{}")
	require.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorContains(t, err, "no endpoint of its own")
}
