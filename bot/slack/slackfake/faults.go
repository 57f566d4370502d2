package slackfake

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// fault is what happens to one call.
type fault struct {
	code       string
	status     int
	retryAfter time.Duration
	hold       *Hold
}

// Hold is a call that is kept waiting.
type Hold struct {
	server  *Server
	after   bool
	matches []Match
	reached bool
	dropped bool
	ended   chan struct{}
	end     sync.Once
}

// Refuse answers a method's next call with ok:false. Faults queue up: to fail
// two calls, call it twice.
func (s *Server) Refuse(method, code string) { s.plan(method, &fault{code: code}) }

// Throttle answers a method's next call with 429 and Retry-After, in seconds.
func (s *Server) Throttle(method string, retryAfter time.Duration) {
	s.plan(method, &fault{status: http.StatusTooManyRequests, retryAfter: retryAfter})
}

// Break answers a method's next call with a bare HTTP status.
func (s *Server) Break(method string, status int) {
	s.plan(method, &fault{status: status, retryAfter: -1})
}

// HoldBefore blocks a method's next call before it takes effect. With matches,
// it is the next call whose channel, thread and content match.
func (s *Server) HoldBefore(method string, matches ...Match) *Hold {
	return s.hold(method, false, matches)
}

// HoldAfter is like HoldBefore, but the call takes effect and its reply waits.
func (s *Server) HoldAfter(method string, matches ...Match) *Hold {
	return s.hold(method, true, matches)
}

func (s *Server) hold(method string, after bool, matches []Match) *Hold {
	hold := &Hold{server: s, after: after, matches: matches, ended: make(chan struct{})}
	s.plan(method, &fault{hold: hold})
	return hold
}

func (s *Server) plan(method string, f *fault) {
	s.change(func() { s.faults[method] = append(s.faults[method], f) })
}

// Wait returns once the call is being held.
func (h *Hold) Wait() {
	h.server.t.Helper()
	h.server.require("a call to hold", func() bool { return h.reached })
}

// Release lets the call go on.
func (h *Hold) Release() { h.end.Do(func() { close(h.ended) }) }

// Drop cuts the call's connection. A call held before its effect has none. The
// same happens if the caller goes away.
func (h *Hold) Drop() {
	h.end.Do(func() {
		h.dropped = true
		close(h.ended)
	})
}

func (h *Hold) block(r *http.Request) {
	h.server.change(func() { h.reached = true })
	select {
	case <-h.ended:
		if !h.dropped {
			return
		}
	case <-r.Context().Done():
	case <-h.server.t.Context().Done():
	}
	panic(http.ErrAbortHandler)
}

func (s *Server) takeFault(call Call) fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, f := range s.faults[call.Method] {
		if f.hold == nil || !slices.ContainsFunc(f.hold.matches, func(match Match) bool { return !match(s.proposed(call.Args)) }) {
			s.faults[call.Method] = slices.Delete(s.faults[call.Method], i, i+1)
			return *f
		}
	}
	return fault{}
}

func (f fault) writeStatus(w http.ResponseWriter) {
	if f.retryAfter >= 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(f.retryAfter.Seconds())))
	}
	w.WriteHeader(f.status)
}
