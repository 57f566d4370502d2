package http

import (
	"bytes"
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http2"

	"errand/integrations/kind"
	"errand/models"
)

func TestWhatTheModelGets(t *testing.T) {
	const list = `{"@odata.next":"n","items":[{"id":9007199254740993,"salary":1,"owner":{"name":"A","pin":2}},{"id":2,"owner":null}],"x":1}`
	var header http.Header
	var body string
	s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for name := range header {
			w.Header().Set(name, header.Get(name))
		}
		_, _ = io.WriteString(w, body)
	})
	of := func(mediaType string) http.Header { return http.Header{"Content-Type": {mediaType}} }
	for _, c := range []struct {
		keys       string
		header     http.Header
		body, want string
		file       string
	}{
		{"", of("application/json"), list, list, ""},
		{"pick: [items.id, items.owner.name, '@odata.next']", of("application/json"), list, `{"@odata.next":"n","items":[{"id":9007199254740993,"owner":{"name":"A"}},{"id":2,"owner":null}]}`, ""},
		{"pick: [id]", of("text/csv"), "id,salary", "The call succeeded, but its response is not JSON", ""},
		{"", http.Header{"Link": {`</p?page=2>; rel="next"`}, "X-Total-Count": {"9"}, "X-Request-Id": {"r"}}, "[]", "Link: </p?page=2>; rel=\"next\"\nX-Total-Count: 9\n[]", ""},
		{"", of("text/plain; charset=ISO-8859-1"), "K\xf6ln", "Köln", ""},
		{"", nil, "", "HTTP 200 OK", ""},
		{"", of("application/pdf"), "%PDF-1\x00", "[report.pdf (7 B)]", "report.pdf"},
		{"", http.Header{"Content-Type": {"text/csv"}, "Content-Disposition": {`attachment; filename="../a.csv"`}}, "a,b", "a,b", "a.csv"},
	} {
		header, body = c.header, c.body
		result, err := call(t, connTo(s.Server), "path: /report, "+c.keys, "{}")
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(result.Text, c.want), "%s is not %s", result.Text, c.want)
		assert.NotContains(t, strings.TrimPrefix(result.Text, c.want), "salary")
		if c.file != "" {
			assert.Equal(t, []kind.File{{Name: c.file, Data: []byte(c.body)}}, result.Files)
		}
	}
}

func TestWhatAStatusProves(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/v1/"))
		w.Header().Set("Location", "/elsewhere")
		http.Error(w, "because", status)
	})
	for status, want := range map[int][2]string{
		201: {"done", "done"}, 303: {"failed", "done"}, 302: {"failed", "unknown"}, 308: {"failed", "failed"},
		400: {"failed", "failed"}, 401: {"unrun", "unrun"}, 403: {"failed", "failed"}, 408: {"failed", "unknown"}, 500: {"failed", "unknown"},
	} {
		for i, method := range []string{"GET", "POST"} {
			result, err := call(t, connTo(s.Server), "method: "+method+", path: /"+strconv.Itoa(status), "{}")
			got, said := "done", result.Text
			switch {
			case kind.Unrun(err):
				got, said = "unrun", err.Error()
			case err != nil:
				got, said = "unknown", err.Error()
			case result.IsError:
				got = "failed"
			}
			assert.Equal(t, want[i], got, "%s %d", method, status)
			assert.Contains(t, said, "because")
			assert.Equal(t, status, result.Status)
			assert.Len(t, s.take(), 1)
		}
	}
	s.Close()
	_, err := call(t, connTo(s.Server), "method: POST, path: /", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
}

func TestOnlyAReadWaitsForRetryAfter(t *testing.T) {
	var refusals atomic.Int32
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if refusals.Add(-1) >= 0 {
			w.Header().Set("Retry-After", r.URL.Query().Get("after"))
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	for _, c := range []struct {
		keys           string
		refusals, sent int
	}{
		{"path: '/?after=0'", 2, 3}, {"path: '/?after=0'", 9, 3}, {"path: '/?after=3600'", 1, 1}, {"path: '/?after=0', action: true", 1, 1}, {"path: '/?after=0', method: POST, action: false", 1, 2},
	} {
		refusals.Store(int32(c.refusals))
		result, err := call(t, connTo(s.Server), c.keys, "{}")
		require.NoError(t, err)
		assert.Len(t, s.take(), c.sent, c.keys)
		assert.Equal(t, c.refusals >= c.sent, strings.Contains(result.Text, "Retry-After: "), c.keys)
	}
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "": time.Second, "Mon, 02 Jan 2006 15:04:05 GMT": 0, "1e99": 24 * time.Hour} {
		wait, _ := RetryAfter(kind.Answer{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {value}}})
		assert.Equal(t, want, wait, value)
	}
}

func TestAnActionIsNotResentWhenAReusedConnectionBreaks(t *testing.T) {
	s := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/drop" {
			panic(http.ErrAbortHandler)
		}
	})
	for keys, sent := range map[string]int{
		"action: false": 2, // which shows that net/http would
		"action: true":  1, "method: DELETE, headers: [{name: Idempotency-Key, value: a}]": 1, "method: POST, body: json, headers: [{name: Idempotency-Key, value: a}]": 1,
	} {
		conn := connTo(s.Server)
		_, err := call(t, conn, "path: /warm", "{}")
		require.NoError(t, err)
		_, err = call(t, conn, "path: /drop, "+keys, "{}")
		require.Error(t, err)
		assert.False(t, kind.Unrun(err))
		assert.Len(t, s.take(), 1+sent, keys)
	}
}

func TestAnActionIsNotResentAfterAnHTTP2Reset(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
		frames := http2.NewFramer(conn, conn)
		_ = frames.WriteSettings()
		for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
			if _, opens := frame.(*http2.HeadersFrame); opens && requests.Add(1) == 1 {
				_ = frames.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeProtocol)
			} else if opens {
				_ = frames.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeInternal)
			}
		}
	}}
	server.StartTLS()
	defer server.Close()
	defer server.CloseClientConnections()
	for method, sent := range map[string]int32{"GET": 2, "DELETE": 1} {
		requests.Store(0)
		_, err := call(t, connTo(server), "path: /, method: "+method, "{}")
		require.Error(t, err)
		assert.False(t, kind.Unrun(err))
		assert.Equal(t, sent, requests.Load(), method)
	}
}

func TestEndlessResponsesAreCut(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", r.URL.Query().Get("type"))
		for _, err := io.WriteString(w, "start "); err == nil && r.URL.Path == "/v1/fast"; {
			_, err = w.Write(bytes.Repeat([]byte("more "), 10_000))
		}
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	result, err := call(t, connTo(s.Server), "path: '/fast?type=text/plain'", "{}")
	require.NoError(t, err)
	assert.InDelta(t, maxTextBytes, len(result.Text), 200)
	assert.Contains(t, result.Text[:200], "only its start")

	result, err = call(t, connTo(s.Server), "path: '/fast?type=video/mp4'", "{}")
	require.NoError(t, err)
	assert.True(t, result.IsError)
	assert.Empty(t, result.Files)

	defer func(usual time.Duration) { streamPatience = usual }(streamPatience)
	streamPatience = 0
	result, err = call(t, connTo(s.Server), "path: '/slow?type=text/event-stream'", "{}")
	require.NoError(t, err)
	assert.Contains(t, result.Text, "only its start")
}

func TestADownloadIsFetchedAnewWithoutCredentials(t *testing.T) {
	store := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "%PDF-1") })
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, store.URL+"/a.pdf?sig=1", http.StatusFound)
	})
	conn := connTo(s.Server)
	conn.Header, conn.Keys.Auth, conn.Keys.Secret = http.Header{"X-Tenant": {"ours"}}, models.NewAuth(models.TokenAuth, "", nil), "key"
	result, err := call(t, conn, "path: /file", "{}")
	require.NoError(t, err)
	assert.True(t, result.IsError)
	assert.Empty(t, store.take())

	result, err = call(t, conn, "path: /file, download: true", "{}")
	require.NoError(t, err)
	assert.Equal(t, []kind.File{{Name: "a.pdf", Data: []byte("%PDF-1")}}, result.Files)
	got := store.take()[0]
	assert.Equal(t, "/a.pdf?sig=1", got.RequestURI+got.Header.Get("Authorization")+got.Header.Get("X-Tenant"))
}
