package slackfake

import (
	"encoding/json"
	"net/url"
)

// Command types /errand in a channel, and returns the note that only this user sees.
func (u *User) Command(channel, text string) (note string, status int) {
	s := u.server
	fields := map[string]string{"command": "/errand", "text": escape(text), "user_id": u.ID, "team_id": Team, "channel_id": channel, "is_enterprise_install": "false"}
	s.change(func() { fields["trigger_id"] = s.nextTS() })
	status, response := s.send("slash_commands", encode(fields), 0)
	var answer struct {
		Type string `json:"response_type"`
		Text string `json:"text"`
	}
	if len(response) > 0 && (json.Unmarshal(response, &answer) != nil || answer.Type == "in_channel") {
		s.t.Errorf("slackfake: the whole channel would see %s", response)
	}
	return unescape(answer.Text), status
}

// asForm is how a command travels over HTTP.
func asForm(payload []byte) []byte {
	var fields map[string]string
	_ = json.Unmarshal(payload, &fields) // Command encoded it
	form := url.Values{}
	for name, value := range fields {
		form.Set(name, value)
	}
	return []byte(form.Encode())
}

// Shortcut picks a shortcut from the menu of a message, in a channel that the app need not be in.
func (u *User) Shortcut(callback string, author *User, text string) int {
	picked := struct {
		Type     string `json:"type"`
		Callback string `json:"callback_id"`
		Trigger  string `json:"trigger_id"`
		User     named  `json:"user"`
		Channel  named  `json:"channel"`
		Message  Event  `json:"message"`
	}{Type: "message_action", Callback: callback, User: named{u.ID}, Channel: named{"G0PRIVATE"}, Message: Event{Type: "message", User: author.ID, Text: escape(text)}}
	u.server.change(func() { picked.Message.TS, picked.Trigger = u.server.nextTS(), u.server.nextTS() })
	status, _ := u.server.send("interactive", encode(picked), 0)
	return status
}
