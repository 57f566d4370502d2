package slack

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/bot/surface"
)

const (
	slashCommand = "/errand"
	askShortcut  = "ask_about"
	// lookUpTime leaves room to store a question within Slack's three seconds.
	lookUpTime = 1500 * time.Millisecond
)

func (e event) isForLobby() bool {
	return e.Type == "app_home_opened" || e.Type == "user_change" || strings.HasPrefix(e.Type, "subteam_")
}

func (a *App) takeLobbyEvent(ctx context.Context, inbox surface.Inbox, e event, payload []byte) error {
	lobby, can := inbox.(surface.Lobby)
	switch {
	case !can:
		return nil
	case e.Type == "user_change":
		var got struct {
			Event struct {
				User struct {
					ID      string `json:"id"`
					Deleted bool   `json:"deleted"`
				} `json:"user"`
			} `json:"event"`
		}
		if err := decode(payload, &got); err != nil || got.Event.User.ID == "" {
			return err
		}
		return lobby.Recheck(ctx, surface.Hint{User: got.Event.User.ID, Gone: got.Event.User.Deleted})
	case e.Type != "app_home_opened":
		return lobby.Recheck(ctx, surface.Hint{})
	case e.User == "" || e.Tab != "home" && e.Tab != "messages":
		return nil
	}
	return lobby.Enter(ctx, surface.Entered{At: surface.Address{User: e.User, Channel: e.Channel}, Home: e.Tab == "home", Profile: a.profileOf(e.User)})
}

// directMessages names the DM's channel, so that a question joins the conversation there.
// If Slack does not tell it in time, the answer still arrives, in a conversation of its own.
func (a *App) directMessages(ctx context.Context, user string) surface.Address {
	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	at := surface.Address{User: user}
	at.Channel, _ = a.channel(ctx, at)
	return at
}

type command struct {
	Text    string `json:"text"`
	User    string `json:"user_id"`
	Trigger string `json:"trigger_id"`
}

// takeCommand responds with a note that only its author sees. Any name will do, as an admin may have changed it.
func (a *App) takeCommand(ctx context.Context, inbox surface.Inbox, c command) (response []byte, err error) {
	lobby, can := inbox.(surface.Lobby)
	if !can || c.User == "" || c.Trigger == "" {
		return nil, nil
	}
	self, err := a.self(ctx)
	if err != nil {
		return nil, err
	}
	note, err := lobby.Ask(ctx, surface.Question{Said: surface.Said{
		Key: "command:" + c.Trigger, At: a.directMessages(ctx, c.User), Text: typedText(c.Text, self.UserID, self.User), Profile: a.profileOf(c.User),
	}})
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Type string `json:"response_type"`
		Text string `json:"text"`
	}{"ephemeral", escape(note)})
}

// takeShortcut reads the message from the payload, as the app need not be in its channel.
func (a *App) takeShortcut(ctx context.Context, inbox surface.Inbox, from interaction, payload []byte) error {
	var got struct {
		Callback string `json:"callback_id"`
		Message  struct {
			User     string `json:"user"`
			Username string `json:"username"`
		} `json:"message"`
	}
	lobby, can := inbox.(surface.Lobby)
	if err := decode(payload, &got); err != nil || !can || got.Callback != askShortcut || from.Trigger == "" {
		return err
	}
	self, err := a.self(ctx)
	if err != nil {
		return err
	}
	lookUps, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	at, about := a.directMessages(lookUps, from.User.ID), surface.Quoted{Author: got.Message.Username, Text: typedText(wordsOf(gjson.GetBytes(payload, "message")), self.UserID, self.User)}
	if got.Message.User != "" {
		author, _ := a.profileOf(got.Message.User)(lookUps) // the question stands without a name
		about.Author = author.Name
	}
	_, err = lobby.Ask(ctx, surface.Question{Said: surface.Said{Key: "shortcut:" + from.Trigger, At: at, Profile: a.profileOf(from.User.ID)}, About: &about})
	return err
}
