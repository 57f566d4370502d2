package teamsfake

import (
	"net/http"
	"sync"
	"time"
)

type fault struct {
	reply   reply
	hold    *Hold
	lasting bool
}

func (s *Server) nextFault(kind string) (next fault) {
	if queue := s.faults[kind]; len(queue) > 0 {
		if next = queue[0]; !next.lasting {
			s.faults[kind] = queue[1:]
		}
	}
	return next
}

func (s *Server) plan(kind string, f fault) {
	s.locked(func() { s.faults[kind] = append(s.faults[kind], f) })
}

// Refuse fails the next call of a kind.
func (s *Server) Refuse(kind string, status int, code, message string) {
	s.plan(kind, fault{reply: failure(status, code, message)})
}

// Throttle answers the next call of a kind with 429.
func (s *Server) Throttle(kind string, seconds int) {
	answer := failure(http.StatusTooManyRequests, "Throttled", "API calls quota exceeded")
	answer.retryAfter = seconds
	s.plan(kind, fault{reply: answer})
}

// Forbid takes away the Graph permission for a kind of call, until Mend.
func (s *Server) Forbid(kind string) {
	s.plan(kind, fault{reply: failure(http.StatusForbidden, "Authorization_RequestDenied", "Insufficient privileges to complete the operation."), lasting: true})
}

// Mend drops the faults of a kind.
func (s *Server) Mend(kind string) { s.locked(func() { delete(s.faults, kind) }) }

// LimitRate enforces a conversation's limits from now on. Tests write faster than people, so it is off at first.
func (s *Server) LimitRate() { s.locked(func() { s.limited = true }) }

func (s *Server) overRate(conversation string) bool {
	if !s.limited {
		return false
	}
	sends := s.sends[conversation]
	for most, window := range map[int]time.Duration{7: time.Second, 8: 2 * time.Second, 60: 30 * time.Second, 1800: time.Hour} {
		if len(sends) >= most && time.Since(sends[len(sends)-most]) < window {
			return true
		}
	}
	s.sends[conversation] = append(sends, time.Now())
	return false
}

// Hold is a call that has taken effect, and whose answer is kept back.
type Hold struct {
	server  *Server
	arrived bool
	once    sync.Once
	answers bool
	ended   chan struct{}
}

// HoldAfter keeps back the answer to the next call of a kind.
func (s *Server) HoldAfter(kind string) *Hold {
	hold := &Hold{server: s, ended: make(chan struct{})}
	s.plan(kind, fault{hold: hold})
	s.t.Cleanup(hold.Drop)
	return hold
}

func (h *Hold) keep() bool {
	h.server.locked(func() { h.arrived = true })
	<-h.ended
	return h.answers
}

// Wait returns once the call has come.
func (h *Hold) Wait() { h.server.wait("a held call", func() bool { return h.arrived }) }

// Release answers the call.
func (h *Hold) Release() { h.once.Do(func() { h.answers = true; close(h.ended) }) }

// Drop breaks the call's connection.
func (h *Hold) Drop() { h.once.Do(func() { close(h.ended) }) }
