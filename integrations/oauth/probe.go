package oauth

import (
	"context"
	"net/http"
)

const probeVersion = "2025-11-25"

// Some servers let anyone shake hands, and ask for a token only after that.
var probeMessages = []string{
	`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + probeVersion +
		`","capabilities":{},"clientInfo":{"name":"errand","version":"probe"}}}`,
	`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
	`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`,
}

// probe approaches the server without a token, to get its challenge if it has one.
func (c Client) probe(ctx context.Context, serverURL string) (Challenge, error) {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	var status int
	var reply http.Header
	var err error
	for _, message := range probeMessages {
		if status, reply, err = c.knock(ctx, http.MethodPost, serverURL, header, message); status/100 != 2 {
			break
		}
		header.Set("Mcp-Protocol-Version", probeVersion)
		if session := reply.Get("Mcp-Session-Id"); session != "" {
			header.Set("Mcp-Session-Id", session)
		}
	}
	if header.Get("Mcp-Session-Id") != "" {
		_, _, _ = c.knock(ctx, http.MethodDelete, serverURL, header, "") // else it lapses by itself
	}
	if status == http.StatusNotFound || status == http.StatusMethodNotAllowed {
		status, reply, err = c.knock(ctx, http.MethodGet, serverURL, http.Header{"Accept": {"text/event-stream"}}, "")
	}
	if outage(status) {
		return Challenge{}, unavailable(serverURL, status)
	}
	return ParseChallenge(reply.Values("WWW-Authenticate")), err
}

// knock reads no body, which could be a stream without end.
func (c Client) knock(ctx context.Context, method, address string, header http.Header, body string) (int, http.Header, error) {
	response, err := c.open(ctx, method, address, header, body)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header, nil
}
