package mcp

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/kind"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestCredentialsGoWithEveryRequest(t *testing.T) {
	fake := mcpfake.Start(t, mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find"}}, Tokens: []string{"key"}, TokenHeader: "X-Key"})
	ana := callerAt(t, fake.URL+"?team=a%20b&region=us")
	ana.conn.Header = http.Header{"X-Key": {"key"}, "Mcp-Session-Id": {"someone-elses"}, "Accept": {"text/plain"}}
	ana.conn.Query = url.Values{"region": {"eu"}}

	assert.Equal(t, "find ran with {}", ana.call("find", "").Text)

	call := fake.Calls()[0]
	assert.Equal(t, url.Values{"team": {"a b"}, "region": {"eu"}}, call.Query)
	assert.Equal(t, "errand/1.2.3", call.Header.Get("User-Agent"))
	ana.kind.Close()
	assert.Empty(t, fake.Sessions(), "ending the session needs the key too")
	_, err := ana.try("find", "{}")
	assert.ErrorIs(t, err, kind.ErrNotSent)
}

func TestEachPersonHasOneSessionOfTheirOwn(t *testing.T) {
	fake, ana := startFake(t, mcpfake.Tool{Name: "whoami", Handler: func(call mcpfake.Call) mcpfake.Reply { return mcpfake.Reply{Text: call.Session} }})
	var calls sync.WaitGroup
	for i := range 40 {
		calls.Go(func() {
			_, err := ana.as([]string{"ana", "ben"}[i%2]).try("whoami", "{}")
			assert.NoError(t, err)
		})
	}
	calls.Wait()

	assert.NotEqual(t, ana.call("whoami", "{}").Text, ana.as("ben").call("whoami", "{}").Text)
	assert.Equal(t, 2, fake.Handshakes())
}

func TestAnUnnamedSessionIsNotKept(t *testing.T) {
	fake, ana := startFake(t, mcpfake.Tool{Name: "find"})
	ana.as("").call("find", "{}")
	ana.as("").call("find", "{}")
	assert.Equal(t, 2, fake.Handshakes())
	fake.WaitForSessions(0)
}

func TestALapsedSessionIsReopenedOnce(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusBadRequest} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			fake, ana := startFake(t, mcpfake.Tool{Name: "order"})
			ana.call("order", "{}")
			fake.ForgetSessions(status)

			var calls sync.WaitGroup
			for range 10 {
				calls.Go(func() {
					_, err := ana.try("order", "{}")
					assert.NoError(t, err)
				})
			}
			calls.Wait()

			assert.Len(t, fake.Calls(), 11)
			assert.Equal(t, 2, fake.Handshakes())
		})
	}
}

func TestASessionThatLapsesAgainIsGivenUp(t *testing.T) {
	fake, ana := startFake(t, mcpfake.Tool{Name: "order"})
	fake.RefuseNext(http.StatusNotFound)
	fake.RefuseNext(http.StatusNotFound)
	_, err := ana.try("order", "{}")
	assert.ErrorIs(t, err, kind.ErrRefused)
	assert.Empty(t, fake.Calls())
}

func TestAConnectionSurvivesAStreamThatEndsAfterItsAnswer(t *testing.T) {
	const calls = 100
	taken, addresses := make(chan struct{}), make(chan string)
	script := scripted(func(w http.ResponseWriter, r request) string {
		if r.Method != "tools/call" {
			return ""
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"id\":%s,\"result\":{}}\n\n", r.ID)
		w.(http.Flusher).Flush()
		<-taken
		return answered
	})
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if script(w, r); w.Header().Get("Content-Type") == "text/event-stream" {
			addresses <- r.RemoteAddr
		}
	}))
	connections := map[string]bool{}
	for range calls {
		ana.call("find", "{}")
		taken <- struct{}{}
		connections[<-addresses] = true
	}
	assert.Less(t, len(connections), calls/4)
}

func TestTheServersOwnRequestsAreAnswered(t *testing.T) {
	replies := make(chan []byte, 1)
	script := scripted(func(w http.ResponseWriter, r request) string {
		if r.Method != "tools/call" {
			return ""
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"id\":\"asked\",\"method\":%q}\n\n", r.Params.Name)
		w.(http.Flusher).Flush()
		fmt.Fprintf(w, "data: {\"id\":%s,\"result\":{\"structuredContent\":%s}}\n\n", r.ID, <-replies)
		return answered
	})
	ana := callerAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"asked"`)) {
			replies <- body
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		script(w, r)
	}))
	assert.JSONEq(t, `{"jsonrpc":"2.0","id":"asked","result":{}}`, ana.call("ping", "{}").Text)
	assert.Contains(t, ana.call("sampling/createMessage", "{}").Text, "-32601")
}

func TestOneSessionPerIntegrationListensForChanges(t *testing.T) {
	fake := mcpfake.Start(t, mcpfake.Options{Tools: []mcpfake.Tool{{Name: "old"}}, Announce: true})
	ana := callerAt(t, fake.URL)
	changes := ana.watching()
	for _, person := range []string{"ana", "ben", "cy"} {
		ana.as(person).call("old", "{}")
	}
	fake.WaitForListeners(1)

	fake.SetTools(mcpfake.Tool{Name: "new"})
	<-changes
	assert.Contains(t, byName(ana.discover()), "new")
	ana.kind.Close()
	fake.WaitForListeners(0)
}

// BenchmarkCall counts the stand-in's work too.
func BenchmarkCall(b *testing.B) {
	const people, atOnce = 1000, 50
	for name, stream := range map[string]bool{"json": false, "events": true} {
		b.Run(name, func(b *testing.B) {
			fake := mcpfake.Start(b, mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find"}}, Stream: stream})
			ana := callerAt(b, fake.URL)
			before := liveHeap()
			for i := range people {
				ana.as(fmt.Sprint(i)).discover()
			}
			perSession, goroutines := float64(liveHeap()-before)/people, runtime.NumGoroutine()
			turns := make(chan int)
			var workers sync.WaitGroup
			for range atOnce {
				workers.Go(func() {
					for turn := range turns {
						_, err := ana.as(fmt.Sprint(turn%people)).try("find", `{"marker":"mk-1"}`)
						assert.NoError(b, err)
					}
				})
			}
			for turn := 0; b.Loop(); turn++ {
				turns <- turn
			}
			close(turns)
			workers.Wait()
			require.Equal(b, people, fake.Handshakes())
			b.ReportMetric(perSession, "B/session")
			b.ReportMetric(float64(goroutines), "idle-goroutines")
			b.ReportMetric(float64(fake.Connections()), "connections")
		})
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
