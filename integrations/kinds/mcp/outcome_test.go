package mcp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/locales"
)

func TestADroppedCallIsNotReplayed(t *testing.T) {
	fake, ana := startFake(t, mcpfake.Tool{Name: "order"})
	ana.conn.Header = http.Header{"Idempotency-Key": {"1"}} // which invites net/http to resend
	ana.call("order", "{}")
	fake.DropNext()

	_, err := ana.try("order", "{}")

	assertUnknown(t, err)
	assert.Len(t, fake.Calls(), 2)
	assert.False(t, ana.call("order", "{}").IsError)
}

// blamingConn turns an HTTP/2 server's "internal error" resets into "protocol
// error", after which net/http would send the request again.
type blamingConn struct{ net.Conn }

func (c blamingConn) Write(frames []byte) (int, error) {
	const headerSize, reset, internalError, protocolError = 9, 3, 2, 1
	for rest := frames; len(rest) >= headerSize; {
		end := min(len(rest), headerSize+int(rest[0])<<16+int(rest[1])<<8+int(rest[2]))
		if rest[3] == reset && rest[end-1] == internalError {
			rest[end-1] = protocolError
		}
		rest = rest[end:]
	}
	return c.Conn.Write(frames)
}

type blamingListener struct{ net.Listener }

func (l blamingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return blamingConn{conn}, err
}

func TestAnHTTP2ResetIsNotReplayed(t *testing.T) {
	var runs atomic.Int32
	server := httptest.NewUnstartedServer(scripted(func(_ http.ResponseWriter, r request) string {
		if r.Method != "tools/call" {
			return ""
		}
		if runs.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		return `"result":{"content":[]}`
	}))
	http2 := new(http.Protocols)
	http2.SetUnencryptedHTTP2(true)
	server.Listener, server.Config.Protocols = blamingListener{server.Listener}, http2
	server.Start()
	t.Cleanup(server.Close)
	ana := callerAt(t, server.URL)
	ana.conn.Client = &http.Client{Transport: &http.Transport{Protocols: http2}}

	_, err := ana.try("order", "{}")

	assertUnknown(t, err)
	assert.ErrorContains(t, err, "PROTOCOL_ERROR")
	assert.EqualValues(t, 1, runs.Load())
}

func TestWhatAnAnswerProves(t *testing.T) {
	for want, replies := range map[error][]mcpfake.Reply{
		kind.ErrUnauthorized: {{Status: 401}},
		kind.ErrRefused: {
			{Status: 400}, {Status: 403}, {Status: 413}, {Status: 422}, {Status: 429}, {Status: 307},
			{Code: -32601}, {Code: -32600}, {Status: 400, Code: -32602},
		},
		nil: {
			{Status: 500}, {Status: 502}, {Status: 503}, {Status: 504}, {Status: 408}, {Status: 409}, {Status: 499},
			{Status: 302}, {Status: 303}, {Status: 202}, {Status: 204}, {Status: 500, Text: "session store is down"},
			{Code: -32603}, {Code: -32000}, {Status: 500, Code: -32601}, {Status: 500, Code: -32602},
			{Status: 400, Code: -32603, Text: "booked the session, then failed"},
			{Code: -32602, Text: "Invalid tools/call result: content is missing"},
			{Result: "null"}, {Result: `"done"`}, {Result: `{"content":[`},
		},
	} {
		for _, reply := range replies {
			t.Run(fmt.Sprint(reply.Status, reply.Code, reply.Result), func(t *testing.T) {
				fake, ana := startFake(t, replying("order", reply))
				_, err := ana.try("order", "{}")
				require.Error(t, err)
				assert.Equal(t, want != nil, errors.Is(err, kind.ErrRefused), err)
				assert.Equal(t, errors.Is(want, kind.ErrUnauthorized), errors.Is(err, kind.ErrUnauthorized), err)
				assert.NotErrorIs(t, err, kind.ErrNotSent)
				assert.NotEmpty(t, locales.Of(err).ID, "readable in any language")
				assert.Len(t, fake.Calls(), 1)
			})
		}
	}
}

func TestBadArgumentsComeBackAsAResultToMend(t *testing.T) {
	_, ana := startFake(t, replying("find", mcpfake.Reply{Code: -32602, Text: "id must be a number"}))
	assert.Equal(t, kind.Result{Text: "id must be a number", IsError: true}, ana.call("find", "{}"))
}

func TestAStreamThatCannotBeResumedIsNoLapse(t *testing.T) {
	var runs atomic.Int32
	post := scripted(func(w http.ResponseWriter, r request) string {
		if w.Header().Set("Mcp-Session-Id", "one"); r.Method != "tools/call" {
			return ""
		}
		runs.Add(1)
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\n")
		return answered
	})
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			post(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))

	_, err := ana.try("order", "{}")

	assertUnknown(t, err)
	assert.EqualValues(t, 1, runs.Load())
}

func TestAnAnswerToAnotherRequestIsNotTaken(t *testing.T) {
	ana := callerAt(t, serve(t, scripted(func(w http.ResponseWriter, r request) string {
		if r.Method != "tools/call" {
			return ""
		}
		fmt.Fprint(w, `{"jsonrpc":"2.0","id":99,"result":{"content":[]}}`)
		return answered
	})))
	_, err := ana.try("find", "{}")
	assertUnknown(t, err)
}

func TestStoppingACall(t *testing.T) {
	fake, ana := startFake(t, mcpfake.Tool{Name: "order"})
	hold := fake.HoldBefore("order")
	ctx, stop := context.WithCancel(t.Context())
	failed := make(chan error)
	order := func() {
		_, err := ana.kind.Call(ctx, ana.conn, kind.Tool{Name: "order"}, nil)
		failed <- err
	}
	go order()
	hold.Wait()
	stop()

	err := <-failed
	assertUnknown(t, err)
	assert.ErrorIs(t, err, context.Canceled)
	hold.Release()
	fake.WaitForCalls(1)

	go order()
	assert.ErrorIs(t, <-failed, kind.ErrNotSent, "stopped before it began")
}

func TestACallThatNeverLeft(t *testing.T) {
	server := httptest.NewServer(scripted(func(w http.ResponseWriter, _ request) string {
		w.Header().Set("Connection", "close")
		return ""
	}))
	ana := callerAt(t, server.URL+"/mcp?key=hush")
	ana.conn.Query = url.Values{"token": {"hush"}}
	_, err := ana.try("find", "{}")
	require.ErrorIs(t, err, kind.ErrRefused, "the session is open")
	ana.conn.Client.CloseIdleConnections()
	server.Close()

	strict, err := egress.New(nil)
	require.NoError(t, err)
	guarded, oddHeader, oddURL := ana.as("guarded"), ana.as("header"), ana.as("url")
	guarded.conn.Client = strict.Client()
	oddHeader.conn.Header = http.Header{"X-Key": {"hush\nX-Admin: 1"}}
	oddURL.conn.URL = "://?key=hush"
	for want, c := range map[string]caller{
		"could not be reached": ana, "connect": ana.as("new"), "X-Key": oddHeader, "not an HTTP or HTTPS URL": oddURL,
		"ERRAND_EGRESS_ALLOW=" + server.Listener.Addr().String(): guarded,
	} {
		_, err := c.try("order", "{}")
		require.ErrorIs(t, err, kind.ErrNotSent, want)
		assert.Contains(t, locales.Of(err).In(locales.English), want)
		assert.NotContains(t, err.Error(), "hush")
	}
	_, err = ana.try("order", "{")
	assert.ErrorIs(t, err, kind.ErrNotSent)
}

func TestAFailedHandshakeRunsNothing(t *testing.T) {
	for status, want := range map[int]error{401: kind.ErrUnauthorized, 403: kind.ErrRefused, 404: kind.ErrNotSent, 302: kind.ErrNotSent, 500: kind.ErrNotSent} {
		ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "cannot serve "+r.URL.String(), status)
		}))
		ana.conn.Query = url.Values{"token": {"hush"}}
		_, err := ana.try("order", "{}")
		require.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, fmt.Sprint("HTTP ", status))
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestAnUntrustedCertificateSendsNothing(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	_, err := callerAt(t, server.URL).try("order", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
	assert.ErrorAs(t, err, new(*tls.CertificateVerificationError))
}

func TestASealedBodyCannotBeSentLate(t *testing.T) {
	late, early := &sealableBody{ReadCloser: http.NoBody}, &sealableBody{ReadCloser: http.NoBody}
	require.True(t, late.seal())
	_, err := io.ReadAll(late)
	assert.Error(t, err)

	_, err = io.ReadAll(early)
	require.NoError(t, err)
	assert.False(t, early.seal())
}
