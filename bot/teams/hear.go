package teams

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"errand/bot/surface"
)

var (
	plainSpaces = strings.NewReplacer("&nbsp;", " ", noBreak, " ")
	quoteMark   = regexp.MustCompile(`<quoted messageId="[^"]*"\s*/>`)
)

// question is a message that a stream can reply to, with where to report its Stop button.
type question struct {
	id    string
	inbox surface.Inbox
}

func keyOf(at surface.Address, id string) string { return at.Channel + ":" + id }

func (a *App) hear(ctx context.Context, inbox surface.Inbox, got *activity) error {
	at := got.address()
	written := got.written()
	text, mentioned := got.withoutOwnMention(written.text())
	said := surface.Said{
		Key: keyOf(at, got.ID), At: at, Text: text, Quote: written.quoted(), Files: got.files(written.emoji), Profile: a.profileOf(got), Overheard: at.Public && !mentioned,
	}
	empty := text == "" && len(said.Files) == 0 && said.Quote == nil
	switch {
	// With the permission to read threads, Teams delivers all that is said in a channel.
	case said.Overheard && (at.Thread == "" || at.Thread == got.ID || empty):
		return nil
	case empty && len(got.Value) > 0: // a card that is not Errand's
		return nil
	case !at.Public:
		a.questions.Set(at.User, question{got.ID, inbox})
	case mentioned && at.Thread != "" && at.Thread != got.ID:
		said.Mark = got.ID
	}
	if at.Thread != "" { // only a channel's messages have an address that a bot can know
		said.Link = "https://teams.microsoft.com/l/message/" + url.PathEscape(at.Channel) + "/" + url.PathEscape(got.ID) + "?parentMessageId=" + url.QueryEscape(at.Thread)
	}
	return inbox.Hear(ctx, said)
}

// written prefers the message's copy in HTML. Its text lacks the addresses of
// links and the emoji, and gives a forwarded message as the sender's own words.
func (got *activity) written() (p prose) {
	for _, copied := range got.Attachments {
		if markup := ""; copied.ContentType == "text/html" && json.Unmarshal(copied.Content, &markup) == nil {
			p = readMarkup(markup)
			break
		}
	}
	if p.text() == "" && len(p.quotes) == 0 {
		text := quoteMark.ReplaceAllString(got.Text, "")
		for _, entity := range got.Entities {
			if entity.Type == "mention" && entity.Text != "" {
				text = strings.Replace(text, entity.Text, mentionOf(entity.Text), 1)
			}
		}
		p.write(plainSpaces.Replace(text))
	}
	if p.quoted() == nil {
		for _, entity := range got.Entities {
			if entity.Type == "quotedReply" {
				p.quotes = append(p.quotes, surface.Quoted{Author: entity.QuotedReply.SenderName, Text: entity.QuotedReply.Preview})
			}
		}
	}
	return p
}

func mentionOf(tag string) string {
	name := readMarkup(tag)
	return "@" + strings.TrimPrefix(name.text(), "@")
}

// withoutOwnMention leaves a mention within a sentence, of which it is a part.
// A name of several words can come as a mention for each.
func (got *activity) withoutOwnMention(text string) (rest string, mentioned bool) {
	var names []string
	for _, entity := range got.Entities {
		if entity.Type == "mention" && entity.Text != "" && entity.Mentioned.ID == got.Recipient.ID {
			names = append(names, mentionOf(entity.Text))
		}
	}
	for _, name := range names {
		if after, leads := strings.CutPrefix(text, name); leads && (after == "" || strings.ContainsAny(after[:1], " \n:,")) {
			text = strings.TrimSpace(strings.TrimLeft(after, ":,"))
		}
	}
	for _, name := range slices.Backward(names) {
		text = strings.TrimSpace(strings.TrimSuffix(text, name))
	}
	return text, len(names) > 0
}
