package slackfake

import (
	"encoding/json"
	"slices"
	"strings"
)

// Post is a message as it is now.
type Post struct {
	Channel, TS, Thread string
	// Text is what a reader sees, without styles, and with a line for each
	// paragraph, item and table row. Button labels are not part of it.
	Text    string
	Buttons []Button
	// Feedback are the buttons of the block with that id, which Buttons leaves out.
	Feedback []Button
	// Links are the targets of the links in Text.
	Links []string
	// Pings are the mentions that Slack would notify, such as "!channel".
	Pings []string
	// Unfurls is set if Slack would fetch a link or an image.
	Unfurls bool
	// Fallback is the text argument, and Blocks the blocks argument.
	Fallback string
	Blocks   json.RawMessage
	// Key is from the metadata. A draft has none.
	Key string
	// Edits counts updates and appends.
	Edits int
	// Streaming is set between chat.startStream and chat.stopStream.
	Streaming bool
	// Tasks holds the status of each task in a stream, by title.
	Tasks map[string]string
	// VisibleTo is the user who sees an ephemeral message.
	VisibleTo string

	author   string
	metadata json.RawMessage
	files    []File
	onHome   bool
	stopped  bool
}

// Button is a button in a post.
type Button struct {
	Action, Value, Label, Style string
	// URL is the page that a link button opens.
	URL string
	// Item is the text between the button and the divider above it.
	Item string
}

// Button returns the first button with an action id whose Item contains a text,
// or the zero value.
func (p Post) Button(action, item string) Button {
	for _, button := range slices.Concat(p.Buttons, p.Feedback) {
		if button.Action == action && strings.Contains(button.Item, item) {
			return button
		}
	}
	return Button{}
}

// Match is a condition on a post.
type Match func(Post) bool

// In matches the posts in a channel, in any thread.
func In(channel string) Match { return func(p Post) bool { return p.Channel == channel } }

// Under matches the posts in the thread of a message.
func Under(sent Sent) Match {
	return func(p Post) bool { return p.Channel == sent.Channel && p.Thread == sent.root() }
}

// Is matches one post, whatever has become of it.
func Is(post Post) Match { return func(p Post) bool { return p.TS == post.TS } }

// After matches the posts that were made after a message.
func After(sent Sent) Match { return func(p Post) bool { return p.TS > sent.TS } }

// Containing matches the posts that show text.
func Containing(text string) Match {
	return func(p Post) bool { return strings.Contains(p.Text, text) }
}

// WithButton matches the posts that have a button with this action id.
func WithButton(action string) Match {
	return func(p Post) bool {
		return slices.ContainsFunc(p.Buttons, func(b Button) bool { return b.Action == action })
	}
}

// For matches the ephemeral messages to a user.
func For(user *User) Match { return func(p Post) bool { return p.VisibleTo == user.ID } }

func finished(p Post) bool  { return p.Key != "" }
func draft(p Post) bool     { return p.Key == "" && p.VisibleTo == "" }
func ephemeral(p Post) bool { return p.VisibleTo != "" }

// Posts returns the app's finished posts, oldest first.
func (s *Server) Posts(matches ...Match) []Post { return s.list(finished, matches) }

// Drafts returns the app's answers in progress.
func (s *Server) Drafts(matches ...Match) []Post { return s.list(draft, matches) }

// Ephemerals returns the app's ephemeral messages.
func (s *Server) Ephemerals(matches ...Match) []Post { return s.list(ephemeral, matches) }

// WaitPost returns the oldest finished post that matches, once there is one.
func (s *Server) WaitPost(matches ...Match) Post {
	s.t.Helper()
	return s.WaitPosts(1, matches...)[0]
}

// WaitPosts returns the finished posts that match, once there are at least n.
func (s *Server) WaitPosts(n int, matches ...Match) []Post {
	s.t.Helper()
	return s.wait("a post", n, finished, matches)
}

// WaitDraft is WaitPost for answers in progress.
func (s *Server) WaitDraft(matches ...Match) Post {
	s.t.Helper()
	return s.wait("a draft", 1, draft, matches)[0]
}

// WaitEphemeral is WaitPost for ephemeral messages.
func (s *Server) WaitEphemeral(matches ...Match) Post {
	s.t.Helper()
	return s.wait("an ephemeral message", 1, ephemeral, matches)[0]
}

func (s *Server) wait(what string, n int, kind Match, matches []Match) (found []Post) {
	s.t.Helper()
	s.require(what, func() bool {
		found = s.matching(kind, matches)
		return len(found) >= n
	})
	return found
}

func (s *Server) list(kind Match, matches []Match) []Post {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.matching(kind, matches)
}

func (s *Server) matching(kind Match, matches []Match) (found []Post) {
	for _, post := range s.posts {
		if post.author == BotUser && kind(*post) && !slices.ContainsFunc(matches, func(match Match) bool { return !match(*post) }) {
			found = append(found, *post)
		}
	}
	return found
}

func (s *Server) find(channel, ts string) *Post {
	for _, post := range slices.Backward(s.posts) {
		if post.Channel == channel && post.TS == ts && post.VisibleTo == "" {
			return post
		}
	}
	return nil
}
