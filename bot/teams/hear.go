package teams

import (
	"context"
	"net/url"
	"strings"

	"errand/bot/surface"
)

var entities = strings.NewReplacer("&nbsp;", " ", "\u00a0", " ", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&")

// question is a message that a stream can reply to, with where to report its Stop button.
type question struct {
	id    string
	inbox surface.Inbox
}

func keyOf(at surface.Address, id string) string { return at.Channel + ":" + id }

func (a *App) hear(ctx context.Context, inbox surface.Inbox, got *activity) error {
	at := got.address()
	text, mentioned := got.typed()
	said := surface.Said{Key: keyOf(at, got.ID), At: at, Text: text, Files: got.files(), Profile: a.profileOf(got), Overheard: at.Public && !mentioned}
	switch {
	// With the permission to read threads, Teams delivers all that is said in a channel.
	case said.Overheard && (at.Thread == "" || at.Thread == got.ID || text == ""):
		return nil
	case text == "" && len(said.Files) == 0 && len(got.Value) > 0: // a card that is not Errand's
		return nil
	case !at.Public:
		a.questions.Set(at.User, question{got.ID, inbox})
	case at.Thread != "" && at.Thread != got.ID:
		said.Mark = got.ID
	}
	if at.Thread != "" { // only a channel's messages have an address that a bot can know
		said.Link = "https://teams.microsoft.com/l/message/" + url.PathEscape(at.Channel) + "/" + url.PathEscape(got.ID) + "?parentMessageId=" + url.QueryEscape(at.Thread)
	}
	return inbox.Hear(ctx, said)
}

// typed returns the text without Errand's own mention, and whether there was one.
func (got *activity) typed() (text string, mentioned bool) {
	text = got.Text
	for _, entity := range got.Entities {
		switch {
		case entity.Type != "mention" || entity.Text == "":
		case entity.Mentioned.ID == got.Recipient.ID:
			text, mentioned = strings.Replace(text, entity.Text, "", 1), true
		default:
			text = strings.Replace(text, entity.Text, "@"+entity.Mentioned.Name, 1)
		}
	}
	return strings.TrimSpace(entities.Replace(text)), mentioned
}
