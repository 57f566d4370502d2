package teamsfake

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Post is one of the bot's messages.
type Post struct {
	ID, Channel, Thread string
	// Text is its Markdown, or all the words on its card. Raw is its activity.
	Text, Raw string
	// Card is nil for a text.
	Card    json.RawMessage
	Buttons []Button
	Inputs  []Input
	// Links are the addresses behind a card's words.
	Links    []string
	Edits    int
	Streamed bool
	// Thumbs is set if Teams draws its own below the post.
	Thumbs bool
	// File is an image in the post, or a file in the drive that it leads to. Offered names one that waits for consent.
	File    File
	Offered string

	draft, canceled   bool
	sequence          int
	content, reaction string
	consent           json.RawMessage
}

// Button is an action on a card.
type Button struct {
	// Action and Value are Errand's action and id.
	Action, Value, Label string
	// URL is where it leads, at once or by way of a dialog.
	URL string
	// Item is the words between the last rule and the button.
	Item string

	kind   string
	data   json.RawMessage
	dialog bool
}

func (b Button) String() string { return b.Action + ":" + b.Label }

// Input is a field on a card. Its Name is Errand's.
type Input struct {
	Name, Type, Label, Value, Style string
	Required                        bool
	Choices                         []struct{ Title, Value string }
}

// Button returns the first one with an action whose item has some words, or the zero value.
func (p Post) Button(action, item string) Button {
	for _, button := range p.Buttons {
		if button.Action == action && strings.Contains(button.Item, item) {
			return button
		}
	}
	return Button{}
}

// Teams would load or run these in a text.
var active = regexp.MustCompile(`(?i)</?[a-z]|!\[|\]\(\s*(javascript|msteams|data|file):`)

func (s *Server) read(p *Post, w written) error {
	p.Thumbs = w.ChannelData.FeedbackLoop.Type == "custom"
	switch p.Text = w.Text; {
	case active.MatchString(w.Text):
		return fmt.Errorf("live markup: %s", active.FindString(w.Text))
	case w.Type == "typing":
		return nil
	case w.Type != "message", (w.Text == "") == (len(w.Attachments) == 0), len(w.Attachments) > 1:
		return errors.New("a message that can be updated is one text or one card")
	case w.Text != "":
		return nil
	case w.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive":
		return s.readFile(p, w)
	}
	return p.readCard(w.Attachments[0].Content)
}

type node struct {
	Type, Version, Text, Title, URL, ID, Label, Value, Style string
	Separator, IsRequired                                    bool
	Body, Items, Inlines, Rows, Cells, Actions               []node
	SelectAction                                             *node
	Choices                                                  []struct{ Title, Value string }
	Data                                                     json.RawMessage
}

func (p *Post) readCard(content json.RawMessage) error {
	var root node
	if err := json.Unmarshal(content, &root); err != nil || root.Type != "AdaptiveCard" || root.Version != "1.5" || len(root.Body) == 0 {
		return errors.Join(errors.New("no card of version 1.5"), err)
	}
	r := cardReader{post: p}
	err := r.read(root)
	p.Card, p.Text = content, strings.TrimSpace(strings.ReplaceAll(r.words.String(), "\u00a0", " "))
	return err
}

type cardReader struct {
	post  *Post
	words strings.Builder
	item  int
}

var dateFunction = regexp.MustCompile(`\{\{(DATE|TIME)\(\d{4}-\d\d-\d\dT`)

func (r *cardReader) read(n node) (err error) {
	if n.Separator {
		r.item = r.words.Len()
	}
	switch n.Type {
	case "AdaptiveCard", "Container", "ActionSet", "Table", "TableRow", "TableCell":
	case "RichTextBlock":
		defer r.words.WriteString("\n")
	case "TextRun":
		if r.words.WriteString(n.Text); n.SelectAction != nil {
			r.post.Links = append(r.post.Links, n.SelectAction.URL)
		}
	case "Input.Text", "Input.Date", "Input.ChoiceSet":
		r.post.Inputs = append(r.post.Inputs, Input{strings.TrimPrefix(n.ID, inputPrefix), n.Type, n.Label, n.Value, n.Style, n.IsRequired, n.Choices})
	case "Action.Execute", "Action.Submit", "Action.OpenUrl":
		r.button(n)
	default:
		return fmt.Errorf("%q is unknown, or reads its text as Markdown", n.Type)
	}
	if len(n.Actions) > 6 || dateFunction.MatchString(n.Text+n.Label) {
		return errors.New("too many actions in a row, or a function in a text")
	}
	for _, child := range slices.Concat(n.Body, n.Items, n.Inlines, n.Rows, n.Cells, n.Actions) {
		err = errors.Join(err, r.read(child))
	}
	return err
}

const inputPrefix = "input:"

func (r *cardReader) button(n node) {
	data := struct {
		Action, ID string
		Link       struct{ URL string }
		MSTeams    struct{ Type string }
	}{Action: "open"}
	data.Link.URL = n.URL
	_ = json.Unmarshal(n.Data, &data) // a link has none
	r.post.Buttons = append(r.post.Buttons, Button{data.Action, data.ID, n.Title, data.Link.URL, r.words.String()[r.item:], n.Type, n.Data, data.MSTeams.Type == "task/fetch"})
}

// Match is a condition on a post.
type Match func(Post) bool

// In matches the posts of a conversation.
func In(channel string) Match { return func(p Post) bool { return p.Channel == channel } }

// InThread matches the replies to a message.
func InThread(sent Sent) Match {
	return func(p Post) bool { return p.Channel == sent.Channel && p.Thread == sent.Thread }
}

// Is matches a post in any later state.
func Is(post Post) Match { return func(p Post) bool { return p.ID == post.ID } }

// Containing matches by words.
func Containing(text string) Match {
	return func(p Post) bool { return strings.Contains(p.Text, text) }
}

// WithButton matches by a button's action.
func WithButton(action string) Match {
	return func(p Post) bool { return p.Button(action, "").Action != "" }
}

func (s *Server) matching(draft bool, conditions []Match) (found []Post) {
	for _, post := range s.posts {
		if post.draft == draft && !slices.ContainsFunc(conditions, func(holds Match) bool { return !holds(*post) }) {
			found = append(found, *post)
		}
	}
	return found
}

// Posts returns the finished posts as they are now.
func (s *Server) Posts(conditions ...Match) (found []Post) {
	s.locked(func() { found = s.matching(false, conditions) })
	return found
}

// Drafts returns the streams that have not ended.
func (s *Server) Drafts(conditions ...Match) (found []Post) {
	s.locked(func() { found = s.matching(true, conditions) })
	return found
}

// WaitPost returns the first finished post that matches, once there is one.
func (s *Server) WaitPost(conditions ...Match) Post {
	s.t.Helper()
	return s.waitFor(false, conditions)
}

// WaitDraft is WaitPost for a stream.
func (s *Server) WaitDraft(conditions ...Match) Post {
	s.t.Helper()
	return s.waitFor(true, conditions)
}

func (s *Server) waitFor(draft bool, conditions []Match) Post {
	s.t.Helper()
	var found []Post
	s.wait("a post", func() bool {
		found = s.matching(draft, conditions)
		return len(found) > 0
	})
	return found[0]
}
