package demo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

const keyPrefix = "Bearer demo-key-"

// request holds the arguments of any tool, and whose key came with them.
type request struct {
	ID, Status, Subject, Priority, Text string
	Mine                                bool
	agent                               string
}

type operation func(request, *[]ticket) ([]ticket, error)

func newHelpdesk(path string) http.Handler {
	desk, tickets := server.NewMCPServer("Sample helpdesk", "1"), &ledger{path: path}
	add := func(name, description string, read bool, do operation, options ...mcp.ToolOption) {
		tool := mcp.NewTool(name, append(options, mcp.WithDescription(description), mcp.WithReadOnlyHintAnnotation(read))...)
		desk.AddTool(tool, func(_ context.Context, call mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			asked := request{agent: strings.TrimPrefix(call.Header.Get("Authorization"), keyPrefix)}
			if err := call.BindArguments(&asked); err != nil {
				return nil, err
			}
			var found []ticket
			if err := tickets.use(func(all *[]ticket) (err error) { found, err = do(asked, all); return err }); err != nil {
				return mcp.NewToolResultError(err.Error()), nil
			}
			text, err := json.Marshal(found)
			if asked.ID != "" || asked.Subject != "" {
				text, err = json.Marshal(found[0])
			}
			return mcp.NewToolResultText(string(text)), err
		})
	}
	id := mcp.WithString("id", mcp.Required(), mcp.Description("The ticket's id, such as T-101."))
	add("list_tickets", "Lists customer tickets: the open ones, unless a status is given.", true, list,
		mcp.WithString("status", mcp.Enum("open", "closed", "all")), mcp.WithBoolean("mine", mcp.Description("Only those assigned to the caller.")))
	add("get_ticket", "Shows one ticket with its comments.", true, editing(func(request, *ticket) {}), id)
	add("create_ticket", "Opens a new ticket, assigned to the caller.", false, create,
		mcp.WithString("subject", mcp.Required(), mcp.MinLength(1)), mcp.WithString("priority", mcp.Enum("low", "normal", "high")))
	add("add_comment", "Adds a comment to a ticket.", false, editing(func(r request, t *ticket) { t.Comments = append(t.Comments, comment{r.agent, r.Text}) }),
		id, mcp.WithString("text", mcp.Required()))
	add("close_ticket", "Closes a ticket as solved.", false, editing(func(_ request, t *ticket) { t.Status = "closed" }), id)
	add("reopen_ticket", "Opens a closed ticket again.", false, editing(func(_ request, t *ticket) { t.Status = "open" }), id)
	add("delete_ticket", "Deletes a ticket for good.", false, remove, id)

	endpoint := server.NewStreamableHTTPServer(desk, server.WithStateLess(true), server.WithDisableStreaming(true))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Authorization"), keyPrefix) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		endpoint.ServeHTTP(w, r)
	})
}

func list(r request, tickets *[]ticket) ([]ticket, error) {
	found := []ticket{}
	for _, t := range *tickets {
		if (r.Status == "all" || t.Status == cmp.Or(r.Status, "open")) && (!r.Mine || t.Assignee == r.agent) {
			t.Comments = nil
			found = append(found, t)
		}
	}
	return found, nil
}

func create(r request, tickets *[]ticket) ([]ticket, error) {
	number := 101
	for slices.ContainsFunc(*tickets, func(t ticket) bool { return t.ID == fmt.Sprint("T-", number) }) {
		number++
	}
	opened := ticket{ID: fmt.Sprint("T-", number), Subject: r.Subject, Status: "open", Priority: cmp.Or(r.Priority, "normal"), Assignee: r.agent}
	*tickets = append(*tickets, opened)
	return []ticket{opened}, nil
}

func editing(edit func(request, *ticket)) operation {
	return func(r request, tickets *[]ticket) ([]ticket, error) {
		at, err := find(*tickets, r.ID)
		if err != nil {
			return nil, err
		}
		edit(r, &(*tickets)[at])
		return (*tickets)[at : at+1], nil
	}
}

func remove(r request, tickets *[]ticket) ([]ticket, error) {
	at, err := find(*tickets, r.ID)
	if err != nil {
		return nil, err
	}
	removed := (*tickets)[at]
	*tickets = slices.Delete(*tickets, at, at+1)
	return []ticket{removed}, nil
}
