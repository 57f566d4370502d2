package mcp

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// drainTimeout is how long a server has to end a response that it has answered in.
const drainTimeout = 100 * time.Millisecond

// roundTripAndDrain keeps connections reusable. The transports cancel a request
// as soon as they have its answer, and net/http closes the connection unless
// the end of the body was read first.
func roundTripAndDrain(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	caller := request.Context()
	ctx, abort := context.WithCancel(context.WithoutCancel(caller))
	if caller.Err() != nil {
		abort()
	}
	unwatch := context.AfterFunc(caller, abort)
	response, err := next.RoundTrip(request.WithContext(ctx))
	unwatch()
	if err != nil {
		abort()
		return nil, err
	}
	body := &drainingBody{source: response.Body, abort: abort}
	context.AfterFunc(caller, func() { body.Close() })
	response.Body = body
	return response, nil
}

type drainingBody struct {
	source io.ReadCloser
	abort  context.CancelFunc

	reading       sync.Mutex
	ended, closed atomic.Bool
}

func (b *drainingBody) Read(p []byte) (int, error) {
	b.reading.Lock()
	defer b.reading.Unlock()
	if b.closed.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := b.source.Read(p)
	b.ended.Store(err != nil)
	return n, err
}

func (b *drainingBody) Close() error {
	switch {
	case b.closed.Swap(true):
	case b.ended.Load():
		b.finish()
	default:
		go b.drain()
	}
	return nil
}

func (b *drainingBody) drain() {
	defer time.AfterFunc(drainTimeout, b.abort).Stop()
	b.reading.Lock()
	defer b.reading.Unlock()
	_, _ = io.CopyN(io.Discard, b.source, 64<<10) // failing only costs the connection
	b.finish()
}

func (b *drainingBody) finish() {
	b.abort()
	b.source.Close()
}
