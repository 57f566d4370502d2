package calendar

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func (p provider) tools() http.Handler {
	day := mcp.Description("today, tomorrow, or a date as YYYY-MM-DD.")
	calendar := server.NewMCPServer("Sample calendar", "1")
	calendar.AddTool(mcp.NewTool("list_events",
		mcp.WithDescription("Lists the events in the caller's calendar: all from today on, unless a day is given."),
		mcp.WithReadOnlyHintAnnotation(true), mcp.WithDestructiveHintAnnotation(false),
		mcp.WithString("day", day),
	), asCaller(p.listEvents))
	calendar.AddTool(mcp.NewTool("create_event",
		mcp.WithDescription("Adds an event to the caller's calendar."),
		mcp.WithReadOnlyHintAnnotation(false), mcp.WithDestructiveHintAnnotation(false),
		mcp.WithString("title", mcp.Required(), mcp.MinLength(1)),
		mcp.WithString("day", mcp.Required(), day),
		mcp.WithString("time", mcp.Required(), mcp.Description("When it starts, such as 14:30.")),
		mcp.WithInteger("minutes", mcp.Description("How long it lasts."), mcp.DefaultNumber(defaultMinutes), mcp.Min(1), mcp.Max(maxMinutes)),
	), asCaller(p.createEvent))
	return server.NewStreamableHTTPServer(calendar, server.WithStateLess(true), server.WithDisableStreaming(true))
}

// asCaller runs a tool on the calendar of whoever is signed in.
func asCaller[Result any](do func(email string, asked event) (Result, error)) server.ToolHandlerFunc {
	return func(ctx context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var asked event
		if err := call.BindArguments(&asked); err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		result, err := do(grantOf(ctx).User.Email, asked)
		if err != nil {
			return mcp.NewToolResultError(err.Error()), nil
		}
		text, err := json.Marshal(result)
		return mcp.NewToolResultText(string(text)), err
	}
}
