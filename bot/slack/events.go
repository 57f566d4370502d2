package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	slackgo "github.com/slack-go/slack"

	"errand/bot/surface"
)

const slackbotUser = "USLACKBOT"

// envelope holds the few fields that Errand reads. slackevents would parse each
// event several times over, and fail on kinds that it doesn't know.
type envelope struct {
	Type      string `json:"type"`
	Challenge string `json:"challenge"`
	Event     event  `json:"event"`
}

type event struct {
	Type     string    `json:"type"`
	Subtype  string    `json:"subtype"`
	User     string    `json:"user"`
	BotID    string    `json:"bot_id"`
	Channel  string    `json:"channel"`
	Text     string    `json:"text"`
	TS       string    `json:"ts"`
	ThreadTS string    `json:"thread_ts"`
	Tab      string    `json:"tab"`
	EventTS  string    `json:"event_ts"`
	Edited   *struct{} `json:"edited"`
	Files    []file    `json:"files"`
}

func (a *App) takeEvent(ctx context.Context, inbox surface.Inbox, payload []byte) (response []byte, err error) {
	var got envelope
	if err := decode(payload, &got); err != nil {
		return nil, err
	}
	switch {
	case got.Type == "url_verification":
		return json.Marshal(struct {
			Challenge string `json:"challenge"`
		}{got.Challenge})
	case got.Type == "event_callback" && got.Event.isForLobby():
		return nil, a.takeLobbyEvent(ctx, inbox, got.Event, payload)
	case got.Type != "event_callback" || got.Event.User == "" || got.Event.Channel == "":
		return nil, nil
	case got.Event.isNewMessage():
		return nil, a.hear(ctx, inbox, got.Event)
	case got.Event.Type == "agent_session_stopped":
		return nil, a.hearStop(ctx, inbox, got.Event)
	}
	return nil, nil
}

// isNewMessage is false for bots, edits, deletions, joins and the like.
func (e event) isNewMessage() bool {
	return (e.Type == "message" || e.Type == "app_mention") &&
		slices.Contains([]string{"", "file_share", "thread_broadcast"}, e.Subtype) &&
		e.TS != "" && e.Edited == nil && e.BotID == "" && e.User != slackbotUser
}

func (a *App) hear(ctx context.Context, inbox surface.Inbox, e event) error {
	self, err := a.self(ctx)
	if err != nil || e.User == self.UserID {
		return err
	}
	said := surface.Said{
		// A mention comes as two events with different ids, but one timestamp.
		Key:     self.TeamID + ":" + e.Channel + ":" + e.TS,
		At:      address(e.User, e.Channel, e.ThreadTS),
		Text:    typedText(e.Text, self.UserID, self.User),
		Files:   attachments(e.Files),
		Profile: a.profileOf(e.User),
		Link:    e.permalink(self.URL),
	}
	said.Overheard = said.At.Public && !e.mentions(self)
	if said.Overheard && (e.ThreadTS == "" || said.Text == "" && len(said.Files) == 0) {
		return nil
	}
	if said.At.Public && e.ThreadTS != "" && e.ThreadTS != e.TS {
		said.Mark = e.TS
	}
	if said.At.Public || a.config.AgentView {
		said.At.Thread = cmp.Or(e.ThreadTS, e.TS)
	}
	return inbox.Hear(ctx, said)
}

// permalink is what chat.getPermalink would answer, without the call.
func (e event) permalink(team string) string {
	link := strings.TrimSuffix(cmp.Or(team, "https://slack.com"), "/") + "/archives/" + e.Channel + "/p" + strings.Replace(e.TS, ".", "", 1)
	if e.ThreadTS != "" {
		link += "?thread_ts=" + e.ThreadTS + "&cid=" + e.Channel
	}
	return link
}

func (e event) mentions(self *slackgo.AuthTestResponse) bool {
	return e.Type == "app_mention" ||
		strings.Contains(e.Text, "<@"+self.UserID+">") || strings.Contains(e.Text, "<@"+self.UserID+"|")
}

// address takes every conversation but a one-to-one DM for public.
func address(user, channel, thread string) surface.Address {
	return surface.Address{User: user, Channel: channel, Thread: thread, Public: !strings.HasPrefix(channel, "D")}
}
