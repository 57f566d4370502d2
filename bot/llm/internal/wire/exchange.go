package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"
)

const (
	maxStream    = 64 << 20
	maxErrorBody = 64 << 10
	// maxDuration ends a stream that sends keep-alives for ever.
	maxDuration = 30 * time.Minute
	// linger is how long the end of a finished stream is awaited, to reuse its connection.
	linger = 100 * time.Millisecond
)

// The default transport keeps two idle connections per host, far too few for parallel turns.
var pooled = &http.Client{
	Transport: &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		MaxIdleConnsPerHost: 512,
		IdleConnTimeout:     50 * time.Second,
		DisableCompression:  true,
	},
	// The key and the conversation go to the configured address only.
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// exchange posts body and feeds the answer to reader.
func (m *model) exchange(ctx context.Context, body []byte, reader Reader, emit func(string) bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream := &watched{idle: m.IdleTimeout, deadline: time.Now().Add(max(maxDuration, m.IdleTimeout))}
	stream.timer = time.AfterFunc(m.IdleTimeout, func() { cancel(errStalled) })
	defer stream.timer.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.endpoint.URL.String(), bytes.NewReader(body))
	if err != nil {
		return &Failure{unsent: err}
	}
	request.Header = m.endpoint.Header
	response, err := m.client.Do(request)
	if err != nil {
		return cmp.Or[error](context.Cause(ctx), &Failure{unsent: err})
	}
	defer response.Body.Close()
	stream.ReadCloser, response.Body = response.Body, stream
	if response.StatusCode != http.StatusOK {
		return failureOf(response)
	}
	if err := feed(response, reader, emit); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	stream.idle, stream.deadline = linger, time.Now().Add(linger)
	_, _ = io.Copy(io.Discard, stream) // at worst the connection is not reused
	return nil
}

func feed(response *http.Response, reader Reader, emit func(string) bool) error {
	events := ssestream.NewDecoder(response)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
		whole, err := io.ReadAll(response.Body)
		if err != nil {
			return ErrCut
		}
		events = ssestream.NewDecoder(&http.Response{Body: io.NopCloser(bytes.NewReader(asEvents(whole)))})
	}
	silent := !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		if len(data) == 0 {
			continue
		}
		silent = false
		text, last, err := reader.Read(data)
		if err != nil {
			return err
		}
		if text != "" && !emit(text) {
			return context.Canceled
		}
		if last {
			return nil
		}
	}
	switch err := events.Err(); {
	case silent || errors.Is(err, errEndless):
		return ErrNonsense
	case err != nil:
		return ErrCut
	}
	return nil
}

// asEvents takes a body that is labelled as JSON. Some servers answer so with an
// error or a whole reply, and some merely mislabel their stream.
func asEvents(body []byte) []byte {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return body
	}
	line := bytes.ReplaceAll(body, []byte("\n"), []byte(" "))
	return append(append([]byte("data: "), line...), "\n\n"...)
}

// watched is a response body that is bounded in silence, time and size.
type watched struct {
	io.ReadCloser
	timer    *time.Timer
	idle     time.Duration
	deadline time.Time
	size     int
}

func (w *watched) Read(p []byte) (int, error) {
	if w.size > maxStream || time.Now().After(w.deadline) {
		return 0, errEndless
	}
	// The timer runs only here: a slow consumer is not a silent provider.
	w.timer.Reset(w.idle)
	defer w.timer.Stop()
	n, err := w.ReadCloser.Read(p)
	w.size += n
	return n, err
}
