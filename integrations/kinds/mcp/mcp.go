// Package mcp calls the tools of Model Context Protocol servers, over
// streamable HTTP, over the older SSE transport, or by running a program.
//
// It uses mcp-go's transports and not its client, whose types round big
// integers, reorder schemas and fail a whole list over one odd entry.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync"

	"errand/integrations/kind"
	"errand/locales"
)

const (
	maxMessageBytes = 32 << 20
	maxSessions     = 10_000
	maxPrograms     = 32
)

// Options are the operator's settings.
type Options struct {
	// Programs are the command lines of ERRAND_PROGRAMS.
	Programs []string
	// Version is Errand's, as told to servers.
	Version string
}

// Kind is the MCP client. It is safe for concurrent use.
type Kind struct {
	client   clientInfo
	allowed  []string
	remote   *pool
	programs *pool
	restarts *restarts
	// watched holds the integrations for which a session listens for changes.
	watched sync.Map
}

var _ kind.Kind = (*Kind)(nil)

// New makes a client. It connects to nothing until it is used.
func New(options Options) *Kind {
	k := &Kind{
		client:   clientInfo{Name: "errand", Version: cmp.Or(options.Version, "dev")},
		allowed:  options.Programs,
		restarts: newRestarts(),
	}
	k.remote = newPool(maxSessions, k.openRemote)
	k.programs = newPool(maxPrograms, k.openProgram)
	k.programs.evictFirst = true
	return k
}

// Discover lists the server's tools, and adds those for its resources and prompts.
func (k *Kind) Discover(ctx context.Context, conn kind.Conn) (kind.Offer, error) {
	return inSession(ctx, k, conn, func(ctx context.Context, s *session) (kind.Offer, error) { return s.discover(ctx) })
}

// Call runs a tool at most once.
func (k *Kind) Call(ctx context.Context, conn kind.Conn, tool kind.Tool, arguments json.RawMessage) (kind.Result, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	if !json.Valid(arguments) {
		return kind.Result{}, notSent(locales.E("mcp.bad_arguments"))
	}
	return inSession(ctx, k, conn, func(ctx context.Context, s *session) (kind.Result, error) {
		ctx, leave := s.listeners.join(ctx, conn.Ask)
		defer leave()
		return s.run(ctx, tool, arguments)
	})
}

// Close ends every session and program. Calls in flight fail.
func (k *Kind) Close() {
	var both sync.WaitGroup
	both.Go(k.remote.close)
	both.Go(k.programs.close)
	both.Wait()
}

// inSession does some work in the connection's session, and once more in a
// new one if that had lapsed. This is the only resend there is.
func inSession[T any](ctx context.Context, k *Kind, conn kind.Conn, work func(context.Context, *session) (T, error)) (T, error) {
	sessions := k.remote
	if len(conn.Command) > 0 {
		sessions = k.programs
	}
	for attempt := 1; ; attempt++ {
		held, err := sessions.acquire(ctx, conn)
		if err != nil {
			var none T
			return none, err
		}
		value, err := work(held.session.withToken(ctx, conn.Token), held.session)
		lapsed := errors.Is(err, errLapsed)
		sessions.release(held, lapsed)
		if !lapsed || attempt == 2 {
			return value, err
		}
	}
}
