package slackfake

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets = 10
	// pingEvery is far shorter than Slack's, so that tests can notice silence soon.
	pingEvery = 20 * time.Millisecond
)

type socketSet struct {
	open   []*socket
	opened int
	silent bool
	acks   map[string]frame
}

type socket struct {
	conn *websocket.Conn
	// A socket that is silent or was told to go gets no more frames.
	silent, leaving, closed bool
}

type frame struct {
	Type     string          `json:"type,omitempty"`
	Envelope string          `json:"envelope_id,omitempty"`
	Payload  json.RawMessage `json:"payload,omitempty"`
	Retry    int             `json:"retry_attempt,omitempty"`
	Reason   string          `json:"reason,omitempty"`
}

// Sockets counts the app's sockets: those still open, and all that it opened.
func (s *Server) Sockets() (open, opened int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets.open), s.sockets.opened
}

// WaitSockets returns once exactly n sockets are open, and all of them work.
func (s *Server) WaitSockets(n int) {
	s.t.Helper()
	s.require("working sockets", func() bool { return len(s.sockets.open) == n && len(s.working()) == n })
}

// Silence keeps all sockets open, new ones too, but lets nothing through, not
// even pings and pongs. After resume, new sockets work; the old ones stay dead.
func (s *Server) Silence() (resume func()) {
	s.change(func() {
		s.sockets.silent = true
		for _, c := range s.sockets.open {
			c.silent = true
		}
	})
	return func() { s.change(func() { s.sockets.silent = false }) }
}

// Disconnect asks the app to replace its sockets, and leaves closing them to it.
func (s *Server) Disconnect() {
	s.change(func() {
		for _, c := range s.working() {
			c.leaving = true
			c.write(frame{Type: "disconnect", Reason: "refresh_requested"})
		}
	})
}

func (s *Server) working() []*socket {
	return slices.DeleteFunc(slices.Clone(s.sockets.open), func(c *socket) bool { return c.silent || c.leaving })
}

func (s *Server) openConnection(url.Values) reply {
	if len(s.sockets.open) >= maxSockets {
		return reply{Error: "too_many_websockets"}
	}
	return reply{URL: "ws" + strings.TrimPrefix(strings.TrimSuffix(s.URL, "api/"), "http") + "socket"}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	conn.SetPingHandler(func(string) error { return nil })
	c := &socket{conn: conn}
	s.change(func() {
		c.silent = s.sockets.silent
		s.sockets.open = append(s.sockets.open, c)
		s.sockets.opened++
		c.write(frame{Type: "hello"})
	})
	go s.ping(c)
	for ack := (frame{}); conn.ReadJSON(&ack) == nil; ack = (frame{}) {
		s.change(func() {
			if !c.silent {
				s.sockets.acks[ack.Envelope] = ack
			}
		})
	}
	s.change(func() {
		c.closed = true
		s.sockets.open = slices.DeleteFunc(s.sockets.open, func(other *socket) bool { return other == c })
	})
}

func (s *Server) ping(c *socket) {
	defer c.conn.Close()
	ticks := time.Tick(pingEvery)
	for closed := false; !closed && s.t.Context().Err() == nil; <-ticks {
		s.mu.Lock()
		if closed = c.closed; !c.silent {
			_ = c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(patience))
		}
		s.mu.Unlock()
	}
}

// write runs under the server's lock. The reader notices a broken socket.
func (c *socket) write(f frame) {
	if !c.silent {
		_ = c.conn.WriteJSON(f)
	}
}

// sendOverSocket returns 0 if the socket closes without an acknowledgement.
func (s *Server) sendOverSocket(kind string, payload []byte, retry int) (status int, response []byte) {
	var used *socket
	var envelope string
	var ack frame
	acked := false
	s.await(func() bool {
		if working := s.working(); used == nil && len(working) > 0 {
			envelope = s.nextTS()
			used = working[s.serial%len(working)]
			used.write(frame{Type: kind, Envelope: envelope, Payload: payload, Retry: retry})
		}
		if used != nil {
			ack, acked = s.sockets.acks[envelope]
		}
		return acked || used != nil && used.closed
	})
	if acked {
		return http.StatusOK, ack.Payload
	}
	return 0, nil
}
