package teamsfake

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"
)

// maxUnits is 100 KB as UTF-16.
const maxUnits = 50_000

// written is an activity from the bot.
type written struct {
	Type, Text, TextFormat, ReplyToID string
	Attachments                       []struct {
		ContentType, ContentURL, Name string
		Content                       json.RawMessage
	}
	ChannelData struct{ FeedbackLoop struct{ Type string } }
	Entities    []entity
}

type entity struct {
	Type, StreamType, StreamID string
	StreamSequence             int
}

func (w written) stream() entity {
	for _, e := range w.Entities {
		if e.Type == "streaminfo" {
			return e
		}
	}
	return entity{}
}

func kindOf(body []byte) string {
	var w written
	_ = json.Unmarshal(body, &w) // the call itself refuses it
	switch {
	case w.stream().StreamType == "final":
		return Final
	case w.stream().Type != "":
		return Step
	case w.Type == "typing":
		return Typing
	}
	return Send
}

func (s *Server) mountConnector(mux *http.ServeMux) {
	const chats = " /emea/v3/conversations"
	s.route(mux, "POST"+chats, CreateChat, connectorScope, s.createChat)
	s.route(mux, "POST"+chats+"/{chat}/activities", "", connectorScope, s.writing(s.send))
	s.route(mux, "PUT"+chats+"/{chat}/activities/{id}", Update, connectorScope, s.writing(s.update))
	s.route(mux, "DELETE"+chats+"/{chat}/activities/{id}", Delete, connectorScope, func(r *http.Request, _ []byte) reply {
		post := s.byID[r.PathValue("id")]
		if post == nil {
			return errNoActivity
		}
		delete(s.byID, post.ID)
		s.posts = slices.DeleteFunc(s.posts, func(other *Post) bool { return other == post })
		return reply{status: http.StatusOK}
	})
	s.route(mux, "GET"+chats+"/{chat}/members/{id}", Member, connectorScope, func(r *http.Request, _ []byte) reply {
		u := s.user(func(u *User) bool { return u.memberID == r.PathValue("id") })
		if u == nil {
			return failure(http.StatusNotFound, "MemberNotFoundInConversation", "")
		}
		member := object{"id": u.memberID, "name": u.Name, "aadObjectId": u.ID, "email": u.Email, "userPrincipalName": u.principal(), "tenantId": TenantID, "userRole": "user"}
		if u.Guest {
			member["userRole"] = "guest"
		}
		if u.Outsider {
			member["tenantId"] = "00000000-0000-4000-8000-00000000beef"
		}
		return reply{status: http.StatusOK, body: member}
	})
	s.route(mux, "GET /emea/v3/teams/"+General, Team, connectorScope, func(*http.Request, []byte) reply {
		return reply{status: http.StatusOK, body: object{"id": General, "aadGroupId": groupID}}
	})
	download := func(r *http.Request, _ []byte) reply {
		if file, found := s.files[r.PathValue("id")]; found && (file.Pasted || r.Header.Get("Authorization") == "") {
			return reply{status: http.StatusOK, body: file.Content}
		}
		return failure(http.StatusNotFound, "itemNotFound", "")
	}
	s.route(mux, "GET /emea/v3/attachments/{id}/views/original", Download, connectorScope, download)
	s.route(mux, "GET /drive/{id}", Download, "", download)
	s.route(mux, "PUT /drive/{id}", Upload, "", s.upload)
}

var errNoActivity = failure(http.StatusNotFound, "ActivityNotFoundInConversation", "")

func badRequest(why string) reply { return failure(http.StatusBadRequest, "BadArgument", why) }

func (s *Server) createChat(_ *http.Request, body []byte) reply {
	var asked struct {
		Bot         struct{ ID string }
		Members     []struct{ ID string }
		ChannelData struct{ Tenant struct{ ID string } }
	}
	if json.Unmarshal(body, &asked) != nil || asked.Bot.ID != botID || len(asked.Members) != 1 || asked.ChannelData.Tenant.ID != TenantID {
		return badRequest("a chat needs the bot, one member and the tenant")
	}
	id := asked.Members[0].ID
	switch u := s.user(func(u *User) bool { return u.ID == id || u.memberID == id }); {
	case u == nil:
		return badRequest("invalid user identity")
	case u.NoApp && id != u.memberID: // that id is known only where the bot shares a team with them
		return failure(http.StatusForbidden, "ForbiddenOperationException", "Bot is not installed in user's personal scope")
	default:
		u.chatOpen = true
		return reply{status: http.StatusCreated, body: object{"id": u.Channel}}
	}
}

// writing checks what all writes to a conversation have in common.
func (s *Server) writing(do func(r *http.Request, w written, next *Post) reply) func(*http.Request, []byte) reply {
	return func(r *http.Request, body []byte) reply {
		var w written
		next := &Post{Raw: string(body)}
		next.Channel, next.Thread, _ = strings.Cut(r.PathValue("chat"), ";messageid=")
		switch owner := s.user(func(u *User) bool { return u.Channel == next.Channel }); {
		case owner == nil && !strings.HasPrefix(next.Channel, "19:"):
			return failure(http.StatusNotFound, "ConversationNotFound", "")
		case owner != nil && owner.blocks:
			return reply{status: http.StatusForbidden, body: object{"errorCode": 209, "message": `{"subCode":"MessageWritesBlocked"}`}}
		case owner != nil && owner.NoApp && !owner.chatOpen:
			return failure(http.StatusForbidden, "BotNotInConversationRoster", "")
		case len(utf16.Encode([]rune(inlineImage.ReplaceAllString(next.Raw, "")))) > maxUnits:
			return failure(http.StatusRequestEntityTooLarge, "MessageSizeTooBig", "")
		case json.Unmarshal(body, &w) != nil:
			return badRequest("not an activity")
		case s.overRate(next.Channel):
			return reply{status: http.StatusTooManyRequests, retryAfter: 1}
		}
		if err := s.read(next, w); err != nil {
			s.t.Errorf("the bot wrote what Teams would refuse or run: %v\n%.2000s", err, body)
			return badRequest(err.Error())
		}
		return do(r, w, next)
	}
}

func (s *Server) add(post *Post) reply {
	post.ID = s.nextID()
	s.posts, s.byID[post.ID] = append(s.posts, post), post
	return reply{status: http.StatusCreated, body: object{"id": post.ID}}
}

func (s *Server) send(_ *http.Request, w written, next *Post) reply {
	switch {
	case w.stream().Type != "":
		return s.stream(w, next)
	case w.Type == "typing":
		return reply{status: http.StatusCreated, body: object{}}
	}
	return s.add(next)
}

func (s *Server) update(r *http.Request, _ written, next *Post) reply {
	post := s.byID[r.PathValue("id")]
	if post == nil || post.Channel != next.Channel {
		return errNoActivity
	}
	next.ID, next.Thread, next.Edits, next.Streamed = post.ID, post.Thread, post.Edits+1, post.Streamed
	*post = *next
	return reply{status: http.StatusOK, body: object{"id": post.ID}}
}

func (s *Server) stream(w written, next *Post) reply {
	refuse := func(why string) reply { return failure(http.StatusForbidden, "ContentStreamNotAllowed", why) }
	info := w.stream()
	next.Streamed, next.draft, next.sequence = true, info.StreamType != "final", info.StreamSequence
	if info.StreamType != "informative" {
		next.content = w.Text
	}
	open := s.byID[info.StreamID]
	switch {
	case strings.HasPrefix(next.Channel, "19:"), w.ReplyToID == "":
		return refuse("Content stream is not allowed")
	case next.draft != (w.Type == "typing"), next.draft != (info.StreamSequence > 0), w.Text == "", info.StreamType == "informative" && len([]rune(w.Text)) > 1000:
		return badRequest("a malformed step")
	case info.StreamID == "" && (info.StreamSequence != 1 || slices.ContainsFunc(s.posts, func(p *Post) bool { return p.draft && !p.canceled && p.Channel == next.Channel })):
		return badRequest("no stream can start")
	case info.StreamID == "":
		return s.add(next)
	case open == nil || !open.draft:
		return refuse("Content stream is not allowed on an already completed streamed message")
	case open.canceled:
		return refuse("Content stream was canceled by user.")
	case next.draft && next.sequence <= open.sequence:
		return reply{status: http.StatusAccepted, body: object{"error": object{"code": "ContentStreamSequenceOrderPreConditionFailed"}}}
	case !strings.HasPrefix(next.content, open.content):
		return refuse("Request streamed content should contain the previously streamed content")
	}
	next.ID = open.ID
	*open = *next
	return reply{status: http.StatusAccepted, body: object{}}
}
