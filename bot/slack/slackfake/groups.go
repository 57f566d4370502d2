package slackfake

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
)

type userGroup struct {
	ID      string   `json:"id"`
	Handle  string   `json:"handle"`
	Deleted int      `json:"date_delete"`
	Users   []string `json:"users,omitempty"`
}

// PutGroup makes or replaces a user group, and sends no event.
func (s *Server) PutGroup(id, handle string, members ...*User) {
	group := userGroup{ID: id, Handle: handle}
	for _, user := range members {
		group.Users = append(group.Users, user.ID)
	}
	s.DisableGroup(id)
	s.change(func() { s.groups = append(s.groups, group) })
}

// DisableGroup takes a user group off the list, and sends no event.
func (s *Server) DisableGroup(id string) {
	s.change(func() { s.groups = slices.DeleteFunc(s.groups, func(g userGroup) bool { return g.ID == id }) })
}

// AnnounceGroups sends the event of a change to a user group.
func (s *Server) AnnounceGroups() int { return s.Deliver(Event{Type: "subteam_members_changed"}) }

// SetDeactivated switches a user off or on, and sends no event.
func (u *User) SetDeactivated(off bool) { u.server.change(func() { u.Deactivated = off }) }

// Announce sends a user_change event, which may be out of date.
func (u *User) Announce(deactivated bool) int {
	type changed struct {
		Type string `json:"type"`
		User member `json:"user"`
	}
	status, _ := u.server.send("events_api", encode(struct {
		Type  string  `json:"type"`
		Event changed `json:"event"`
	}{"event_callback", changed{"user_change", member{ID: u.ID, Team: Team, Deleted: deactivated}}}), 0)
	return status
}

func (s *Server) listGroups(args url.Values) reply {
	groups := append([]userGroup{}, s.groups...)
	for at := range groups {
		if !isTrue(args.Get("include_users")) {
			groups[at].Users = nil
		}
	}
	return reply{Groups: encode(groups)}
}

// listUsers gives fewer than are asked for, as Slack may.
func (s *Server) listUsers(args url.Values) reply {
	const perPage = 2
	from, _ := strconv.Atoi(args.Get("cursor")) // none is the start
	page := reply{Members: []json.RawMessage{}}
	for _, user := range s.users[min(from, len(s.users)):min(from+perPage, len(s.users))] {
		page.Members = append(page.Members, s.userInfo(url.Values{"user": {user.ID}, "include_locale": args["include_locale"]}).User)
	}
	if from+perPage < len(s.users) {
		page.Paging = paging{strconv.Itoa(from + perPage)}
	}
	return page
}
