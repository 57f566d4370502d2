package slackfake

import "slices"

type click struct {
	Type      string    `json:"type"`
	Trigger   string    `json:"trigger_id"`
	User      named     `json:"user"`
	Team      named     `json:"team"`
	Channel   named     `json:"channel"`
	Container container `json:"container"`
	Message   entry     `json:"message,omitzero"`
	Actions   []action  `json:"actions"`
	View      *view     `json:"view,omitempty"`
}

type named struct {
	ID string `json:"id"`
}

type container struct {
	Type    string `json:"type"`
	Channel string `json:"channel_id"`
	TS      string `json:"message_ts"`
	Thread  string `json:"thread_ts,omitempty"`
}

type action struct {
	Type    string `json:"type"`
	BlockID string `json:"block_id"`
	ID      string `json:"action_id"`
	Value   string `json:"value"`
}

// trigger is the right to open one modal, which comes with a click.
type trigger struct {
	user          string
	used, expired bool
}

// Click presses a post's first button with an action id, even if the post has
// changed since.
func (u *User) Click(post Post, action string) int {
	return u.ClickValue(post, action, post.Button(action, "").Value)
}

// ClickValue is Click for a post in which several buttons have that action id.
func (u *User) ClickValue(post Post, action, value string) int {
	for _, button := range slices.Concat(post.Buttons, post.Feedback) {
		if button.Action == action && button.Value == value {
			return u.server.sendClick(u, post, button)
		}
	}
	u.server.t.Errorf("slackfake: no button %q with value %q in %q", action, value, post.Text)
	return 0
}

func (s *Server) sendClick(user *User, post Post, button Button) int {
	var id string
	s.change(func() {
		id = s.nextTS()
		s.triggers[id] = &trigger{user: user.ID}
	})
	defer s.change(func() { s.triggers[id].expired = true })
	pressed := click{
		Type: "block_actions", Trigger: id, User: named{user.ID}, Team: named{Team}, Channel: named{post.Channel},
		Container: container{Type: "message", Channel: post.Channel, TS: post.TS, Thread: post.Thread},
		Message:   post.entry(false),
		Actions:   []action{{Type: "button", BlockID: "row", ID: button.Action, Value: button.Value}},
	}
	if post.onHome {
		pressed.Container, pressed.Message, pressed.View = container{Type: "view"}, entry{}, &view{Type: "home"}
	}
	status, _ := s.send("interactive", encode(pressed), 0)
	return status
}
