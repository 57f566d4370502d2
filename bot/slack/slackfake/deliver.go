package slackfake

import (
	"bytes"
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// Event is an inner event of the Events API. Its Text is Slack's markup.
type Event struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype,omitempty"`
	User        string `json:"user,omitempty"`
	BotID       string `json:"bot_id,omitempty"`
	Channel     string `json:"channel,omitempty"`
	ChannelType string `json:"channel_type,omitempty"`
	Text        string `json:"text,omitempty"`
	TS          string `json:"ts,omitempty"`
	Thread      string `json:"thread_ts,omitempty"`
	Tab         string `json:"tab,omitempty"`
	EventTS     string `json:"event_ts"`
	Files       []File `json:"files,omitempty"`
	Edited      *Edit  `json:"edited,omitempty"`
}

// Edit marks an event about an edited message.
type Edit struct {
	User string `json:"user"`
	TS   string `json:"ts"`
}

type callback struct {
	Type    string `json:"type"`
	Team    string `json:"team_id"`
	EventID string `json:"event_id"`
	Event   Event  `json:"event"`
}

// Sign returns the headers with which Slack sends body at some time.
func Sign(secret string, at time.Time, body []byte) http.Header {
	timestamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%s:%s", timestamp, body)
	return http.Header{
		"X-Slack-Request-Timestamp": {timestamp},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
}

// Deliver sends one event and returns the app's status.
func (s *Server) Deliver(event Event) int { return s.sendEvents([]callback{s.wrap(event)}, 0) }

func (s *Server) wrap(event Event) callback {
	var now string
	s.change(func() { now = s.nextTS() })
	event.EventTS = cmp.Or(event.EventTS, event.TS, now)
	return callback{Type: "event_callback", Team: Team, EventID: "Ev" + now, Event: event}
}

func (s *Server) sendEvents(events []callback, retry int) int {
	status := http.StatusOK
	for _, event := range events {
		if answer, _ := s.send("events_api", encode(event), retry); status == http.StatusOK {
			status = answer
		}
	}
	return status
}

func (s *Server) send(kind string, payload []byte, retry int) (status int, body []byte) {
	s.mu.Lock()
	target := s.target
	s.mu.Unlock()
	if target == "" {
		return s.sendOverSocket(kind, payload, retry)
	}
	contentType := "application/json"
	switch kind {
	case "slash_commands":
		contentType, payload = "application/x-www-form-urlencoded", asForm(payload)
	case "interactive":
		contentType, payload = "application/x-www-form-urlencoded", []byte("payload="+url.QueryEscape(string(payload)))
	}
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, target, bytes.NewReader(payload))
	if err != nil {
		s.t.Errorf("slackfake: %v", err)
		return 0, nil
	}
	request.Header = Sign(SigningSecret, time.Now(), payload)
	request.Header.Set("Content-Type", contentType)
	if retry > 0 {
		request.Header.Set("X-Slack-Retry-Num", strconv.Itoa(retry))
		request.Header.Set("X-Slack-Retry-Reason", "http_error")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return 0, nil
	}
	return response.StatusCode, body
}

// encode is for this package's own types, which always marshal.
func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
