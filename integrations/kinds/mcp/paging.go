package mcp

import (
	"context"
	"encoding/json"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

const (
	maxPages     = 1000
	maxListBytes = 64 << 20
)

// A page is one answer of any list method, which fills one of the lists.
type page struct {
	Tools, Resources, ResourceTemplates, Prompts []json.RawMessage
	NextCursor                                   string
}

// list returns up to limit entries, undecoded so that a bad one spoils no
// other, and reports whether there were more.
func (s *session) list(ctx context.Context, method protocol.MCPMethod, limit int, entriesOf func(page) []json.RawMessage) (entries []json.RawMessage, cut bool, err error) {
	cursor, seen, size := "", map[string]bool{}, 0
	for len(seen) < maxPages && len(entries) < limit && size < maxListBytes {
		seen[cursor] = true
		raw, err := s.request(ctx, method, params{Cursor: cursor}, nil)
		p, err := decode[page](raw, err)
		if err != nil {
			return nil, false, err
		}
		entries, cursor, size = append(entries, entriesOf(p)...), p.NextCursor, size+len(raw)
		if seen[cursor] { // as the empty cursor is
			return entries[:min(limit, len(entries))], len(entries) > limit, nil
		}
	}
	return entries[:min(limit, len(entries))], true, nil
}
