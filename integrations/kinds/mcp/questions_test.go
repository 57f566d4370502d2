package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/kind"
)

func answersWith(t *testing.T, content, words string) kind.Asker {
	return func(_ context.Context, q kind.Question) kind.Reply {
		assert.Contains(t, q.Message, words)
		return kind.Reply{Action: kind.Accept, Content: json.RawMessage(content)}
	}
}

func TestAProgramAsksAQuestion(t *testing.T) {
	const tool = "trigger-elicitation-request"
	ana := callerOf(t, peers.Command(t, "mcp-server-everything", "stdio"))
	assert.Contains(t, ana.call(tool, "{}").Text, "declined", "nobody can be asked")
	ana.conn.Ask = answersWith(t, `{"name":"Ana"}`, "Please provide")
	assert.Contains(t, ana.call(tool, "{}").Text, "Name: Ana")
}

func TestAStatelessServerAsksAQuestion(t *testing.T) {
	library := libraryServer(server.WithElicitation())
	library.AddTool(protocol.NewTool("order"), func(_ context.Context, r protocol.CallToolRequest) (*protocol.CallToolResult, error) {
		size, pay := server.ElicitationResponse(r.Params.InputResponses, "size"), server.ElicitationResponse(r.Params.InputResponses, "pay")
		if size != nil && pay != nil {
			return protocol.NewToolResultText(fmt.Sprint(r.Params.RequestState, " ", size.Action, " ", size.Content, " ", pay.Action)), nil
		}
		return server.NewInputRequestBuilder("half").
			Elicit("size", protocol.ElicitationParams{Message: "Which size?", RequestedSchema: json.RawMessage(`{"type":"object","properties":{"size":{"type":"string"}}}`)}).
			Elicit("pay", protocol.ElicitationParams{Mode: "url", Message: "Pay here", URL: "https://pay.example", ElicitationID: "1"}).ToolResult(), nil
	})
	ana := callerAt(t, serve(t, statelessOnly(server.NewStreamableHTTPServer(library))))
	ana.conn.Ask = answersWith(t, `{"size":"L"}`, "Which size?")
	assert.Equal(t, "half accept map[size:L] decline", ana.call("order", "{}").Text)
}
