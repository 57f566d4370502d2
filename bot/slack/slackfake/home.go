package slackfake

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Prompt is a suggestion in the agent view.
type Prompt struct {
	Title   string `json:"title"`
	Message string `json:"message"`
}

// Open looks at the app's tab "home" or "messages".
func (u *User) Open(tab string) int {
	return u.server.Deliver(Event{Type: "app_home_opened", User: u.ID, Channel: u.Channel, Tab: tab})
}

// WaitHome returns a user's Home tab once it matches. Its buttons are pressed like a post's.
func (s *Server) WaitHome(user *User, matches ...Match) (home Post) {
	s.t.Helper()
	s.require("a Home tab", func() bool {
		home = user.home
		return home.Text != "" && !slices.ContainsFunc(matches, func(match Match) bool { return !match(home) })
	})
	return home
}

func (s *Server) publishView(args url.Values) reply {
	var v view
	user, r := s.user(args.Get("user_id")), reader{post: &Post{}}
	r.require(json.Unmarshal([]byte(args.Get("view")), &v) == nil && v.Type == "home" && len(v.Blocks) <= 100 && user != nil)
	for _, encoded := range v.Blocks {
		var block object
		r.require(json.Unmarshal(encoded, &block) == nil && block.Type != "markdown")
		r.block(block)
	}
	switch {
	case r.invalid:
		return reply{Error: "invalid_arguments"}
	case len(args.Get("view")) > 250_000:
		return reply{Error: "view_too_large"}
	}
	r.post.Text, r.post.Blocks, r.post.onHome = strings.TrimSpace(r.text.String()), encode(v.Blocks), true
	user.home = *r.post
	return reply{}
}

// WaitPrompts returns what is suggested to a user, once anything is.
func (s *Server) WaitPrompts(user *User) (prompts []Prompt) {
	s.t.Helper()
	s.require("suggested prompts", func() bool {
		prompts = user.prompts
		return len(prompts) > 0
	})
	return prompts
}

func (s *Server) suggestPrompts(args url.Values) reply {
	var prompts []Prompt
	at := slices.IndexFunc(s.users, func(u *User) bool { return u.Channel == args.Get("channel_id") })
	switch {
	case at < 0:
		return reply{Error: "channel_not_found"}
	case json.Unmarshal([]byte(args.Get("prompts")), &prompts) != nil, len(prompts) > 4, slices.ContainsFunc(prompts, func(p Prompt) bool { return p.Title == "" || p.Message == "" }):
		return reply{Error: "invalid_arguments"}
	case !args.Has("thread_ts"): // with one, an agent app's call does nothing
		s.users[at].prompts = prompts
	}
	return reply{}
}
