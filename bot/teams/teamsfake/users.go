package teamsfake

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
)

// User is somebody in Teams. AddUser fills in ID, their id in Entra, and Channel, their chat with the bot.
type User struct {
	Email, Name, Locale, Timezone string
	Guest, Outsider               bool
	// NoApp is for somebody who has not installed the app.
	NoApp       bool
	ID, Channel string

	server           *Server
	memberID         string
	blocks, chatOpen bool
}

// AddUser adds somebody.
func (s *Server) AddUser(user User) *User {
	s.locked(func() {
		n := len(s.users) + 1
		user.server, user.ID = s, cmp.Or(user.ID, fmt.Sprintf("aaaaaaaa-0000-4000-8000-%012d", n))
		user.memberID, user.Channel = fmt.Sprintf("29:1member/%d", n), fmt.Sprintf("a:1chat/%d", n)
		s.users = append(s.users, &user)
	})
	return &user
}

func (s *Server) user(is func(*User) bool) *User {
	for _, u := range s.users {
		if is(u) {
			return u
		}
	}
	return nil
}

func (u *User) principal() string {
	if u.Guest {
		return strings.ReplaceAll(u.Email, "@", "_") + "#EXT#@example.onmicrosoft.com"
	}
	return u.Email
}

// Activity is one as Teams sends it. A test may change it before Deliver.
type Activity map[string]any

// Activity returns one of a type from the user, in a conversation and perhaps a thread.
func (u *User) Activity(kind, channel, thread string) Activity {
	conversation, data := object{"id": channel, "conversationType": "personal", "tenantId": TenantID}, object{"tenant": object{"id": TenantID}}
	a := Activity{
		"type": kind, "channelId": "msteams", "serviceUrl": u.server.ServiceURL, "conversation": conversation, "channelData": data,
		"from": object{"id": u.memberID, "name": u.Name, "aadObjectId": u.ID}, "recipient": object{"id": botID, "name": "Errand"},
		"locale": cmp.Or(u.Locale, "en-US"), "localTimezone": u.Timezone,
	}
	u.server.locked(func() { a["id"] = u.server.nextID() })
	if strings.HasSuffix(channel, "@thread.tacv2") {
		conversation["conversationType"], conversation["id"] = "channel", channel+";messageid="+cmp.Or(thread, a["id"].(string))
		data["team"] = object{"id": General}
	} else if channel != u.Channel {
		conversation["conversationType"] = "groupChat"
	}
	return a
}

// Deliver sends an activity with a good token. The status is 0 if the bot could not be reached.
func (s *Server) Deliver(a Activity) (status int, response []byte) {
	var token string
	s.locked(func() {
		if s.signed == "" { // Teams too uses one token for many activities
			s.signed = TeamsKey.Sign(s.Claims())
		}
		token = s.signed
	})
	body, _ := json.Marshal(a)
	return s.DeliverRaw("Bearer "+token, body)
}

// DeliverRaw sends any request.
func (s *Server) DeliverRaw(authorization string, body []byte) (status int, response []byte) {
	var target string
	s.locked(func() { target = s.target })
	request, err := http.NewRequest(http.MethodPost, target, bytes.NewReader(body))
	if err != nil {
		return 0, nil
	}
	request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	answer, err := s.client.Do(request)
	if err != nil {
		return 0, nil
	}
	defer answer.Body.Close()
	response, _ = io.ReadAll(answer.Body)
	return answer.StatusCode, response
}

// Sent is a message that a user wrote.
type Sent struct {
	Status              int
	ID, Channel, Thread string

	server   *Server
	activity Activity
}

// Retry delivers the message again.
func (m Sent) Retry() int {
	status, _ := m.server.Deliver(m.activity)
	return status
}

// File is an attachment. A pasted one is an image that needs the bot's token.
type File struct {
	Name    string
	Content []byte
	Pasted  bool
}

func (u *User) write(channel, thread, text string, mention bool, files []File) Sent {
	s, a := u.server, u.Activity("message", channel, thread)
	sent := Sent{ID: a["id"].(string), Channel: channel, server: s, activity: a}
	_, sent.Thread, _ = strings.Cut(a["conversation"].(object)["id"].(string), ";messageid=")
	// Only the copy in HTML is escaped.
	markup := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", "<br>").Replace(text)
	listed := markup
	if mention {
		text, listed = "<at>Errand</at>&nbsp;"+text, `<at id="0">Errand</at>&nbsp;`+markup
		markup = `<span itemtype="http://schema.skype.com/Mention" itemscope="" itemid="0">Errand</span>&nbsp;` + markup
		a["entities"] = []object{{"type": "mention", "text": "<at>Errand</at>", "mentioned": object{"id": botID, "name": "Errand"}}}
	}
	attachments := []object{{"contentType": "text/html", "content": "<p>" + markup + "</p>"}}
	s.locked(func() {
		if channel == u.Channel {
			u.NoApp, u.blocks = false, false
		} else {
			s.remarks = append(s.remarks, remark{Sent: sent, by: u, html: "<p>" + listed + "</p>"})
		}
		for _, file := range files {
			attachments = append(attachments, s.attach(file))
		}
	})
	a["text"], a["textFormat"], a["attachments"] = text, "plain", attachments
	sent.Status = sent.Retry()
	return sent
}

func (s *Server) attach(file File) object {
	id := s.nextID()
	if s.files[id] = file; file.Pasted {
		return object{"contentType": "image/*", "contentUrl": s.ServiceURL + "v3/attachments/" + id + "/views/original"}
	}
	return object{"contentType": "application/vnd.microsoft.teams.file.download.info", "name": file.Name, "content": object{"downloadUrl": s.URL + "/drive/" + id + "?tempauth=secret"}}
}

// DM writes in the user's chat with the bot.
func (u *User) DM(text string, files ...File) Sent { return u.write(u.Channel, "", text, false, files) }

// Formats writes in the user's chat what has more than text: Teams' plain rendering of it, and its HTML.
func (u *User) Formats(text, markup string) int {
	a := u.Activity("message", u.Channel, "")
	a["text"], a["attachments"] = text, []object{{"contentType": "text/html", "content": markup}}
	status, _ := u.server.Deliver(a)
	return status
}

// PostCard starts a thread with a subject and a card, as a workflow does.
func (u *User) PostCard(channel, subject, card string) (sent Sent) {
	u.server.locked(func() {
		id := u.server.nextID()
		sent = Sent{ID: id, Channel: channel, Thread: id}
		u.server.remarks = append(u.server.remarks, remark{Sent: sent, by: u, subject: subject, card: card})
	})
	return sent
}

// Mention starts a thread in a channel, or writes in a group chat.
func (u *User) Mention(channel, text string) Sent { return u.write(channel, "", text, true, nil) }

// MentionIn mentions the bot in a message's thread.
func (u *User) MentionIn(to Sent, text string) Sent {
	return u.write(to.Channel, to.Thread, text, true, nil)
}

// Post writes without a mention, which a bot that may read the conversation gets too.
func (u *User) Post(channel, text string) Sent { return u.write(channel, "", text, false, nil) }

// Reply is Post in a message's thread.
func (u *User) Reply(to Sent, text string) Sent {
	return u.write(to.Channel, to.Thread, text, false, nil)
}

// Install adds the app for the user, which Teams reports twice.
func (u *User) Install() int {
	u.server.locked(func() { u.NoApp = false })
	installed, joined := u.Activity("installationUpdate", u.Channel, ""), u.Activity("conversationUpdate", u.Channel, "")
	installed["action"], joined["membersAdded"] = "add", []object{{"id": botID}}
	first, _ := u.server.Deliver(installed)
	second, _ := u.server.Deliver(joined)
	return max(first, second)
}

// Block makes the user's chat refuse the bot until they write again.
func (u *User) Block() { u.server.locked(func() { u.blocks = true }) }

// Stop presses a stream's Stop button. The bot learns of it with its next step.
func (u *User) Stop(draft Post) { u.server.locked(func() { u.server.byID[draft.ID].canceled = true }) }

// Answer is what a user gets for a click.
type Answer struct {
	Status int
	// Note is a passing message, or the words of a dialog that has nothing else.
	Note string
	// Dialog is nil unless one is open.
	Dialog *Post
}

// Click presses a post's first button with an action.
func (u *User) Click(post Post, action string) Answer {
	u.server.t.Helper()
	return u.Press(post, post.Button(action, ""), nil)
}

// Submit sends a dialog or a form's card. An input without a value here keeps its own.
func (u *User) Submit(form Post, values map[string]string) Answer {
	u.server.t.Helper()
	return u.Press(form, form.Buttons[0], values)
}

// Press presses a button, with values for the card's inputs.
func (u *User) Press(post Post, button Button, values map[string]string) (answer Answer) {
	u.server.t.Helper()
	if button.kind == "Action.OpenUrl" { // the bot hears nothing of it
		return Answer{Status: http.StatusOK}
	}
	a, data := u.pressing("invoke", post, button, values)
	switch {
	case button.kind == "Action.Execute":
		a["name"], a["value"] = "adaptiveCard/action", object{"action": object{"type": button.kind, "verb": button.Action, "data": data}, "trigger": "manual"}
	case post.reaction != "":
		typed, _ := json.Marshal(data)
		a["name"], a["value"] = "message/submitAction", object{"actionName": "feedback", "actionValue": object{"reaction": post.reaction, "feedback": string(typed)}}
	case button.dialog:
		a["name"], a["value"] = "task/fetch", object{"data": data}
	default:
		a["name"], a["value"] = "task/submit", object{"data": data}
	}
	return u.invoke(a, post)
}

// Rate presses one of Teams' own thumbs: "like" or "dislike".
func (u *User) Rate(post Post, reaction string) Answer {
	u.server.t.Helper()
	a := u.Activity("invoke", post.Channel, post.Thread)
	a["name"], a["replyToId"] = "message/fetchTask", post.ID
	a["value"] = object{"data": object{"actionName": "feedback", "actionValue": object{"reaction": reaction}}}
	answer := u.invoke(a, post)
	if !post.Thumbs || answer.Dialog == nil {
		u.server.t.Fatalf("no thumbs, or no dialog for them: %s", post.Raw)
	}
	answer.Dialog.ID, answer.Dialog.reaction = post.ID, reaction
	return answer
}

func (u *User) invoke(a Activity, post Post) (answer Answer) {
	u.server.t.Helper()
	status, body := u.server.Deliver(a)
	var response struct {
		StatusCode int
		Value      string
		Task       struct {
			Value struct {
				Card struct{ Content json.RawMessage }
			}
		}
	}
	if err := json.Unmarshal(body, &response); status == http.StatusOK && (err != nil && len(body) > 0 || a["name"] == "adaptiveCard/action" && response.StatusCode != http.StatusOK || a["name"] == "message/submitAction" && len(body) > 0) {
		u.server.t.Errorf("Teams would show an error for this answer to a click: %s", body)
	}
	answer = Answer{Status: status, Note: response.Value}
	if card := response.Task.Value.Card.Content; card != nil {
		answer.Dialog = &Post{Channel: post.Channel, Thread: post.Thread, Raw: string(body)}
		if err := answer.Dialog.readCard(card); err != nil {
			u.server.t.Errorf("Teams would refuse this dialog: %v", err)
		}
		if len(answer.Dialog.Buttons) == 0 {
			answer.Note = answer.Dialog.Text
		}
	}
	return answer
}

// ClickAsMessage presses a button in a client that knows only Action.Submit.
func (u *User) ClickAsMessage(post Post, action string) int {
	u.server.t.Helper()
	a, data := u.pressing("message", post, post.Button(action, ""), nil)
	a["value"] = data
	status, _ := u.server.Deliver(a)
	return status
}

func (u *User) pressing(kind string, post Post, button Button, values map[string]string) (Activity, object) {
	u.server.t.Helper()
	var data object
	if json.Unmarshal(button.data, &data) != nil {
		u.server.t.Fatalf("no such button among %v", post.Buttons)
	}
	values = maps.Clone(values)
	for _, input := range post.Inputs {
		value, typed := values[input.Name]
		if delete(values, input.Name); !typed {
			value = input.Value
		}
		if value != "" {
			data[inputPrefix+input.Name] = value
		}
	}
	if len(values) > 0 {
		u.server.t.Fatalf("the card has no inputs for %v", values)
	}
	a := u.Activity(kind, post.Channel, post.Thread)
	a["replyToId"] = post.ID
	return a, data
}
