package teamsfake

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	catalogID = "cccccccc-0000-4000-8000-000000000001"
	groupID   = "dddddddd-0000-4000-8000-000000000001"
)

var userFilter = regexp.MustCompile(`^mail eq '((?:[^']|'')*)' or userPrincipalName eq '(?:[^']|'')*'$`)

// remark is what a user wrote where others read along.
type remark struct {
	Sent
	by                  *User
	html, subject, card string
}

// Unlist takes the app out of the organization's catalog, until Mend(FindApp).
func (s *Server) Unlist() { s.plan(FindApp, fault{reply: listing(), lasting: true}) }

func listing(entries ...object) reply {
	return reply{status: http.StatusOK, body: object{"value": append([]object{}, entries...)}}
}

func (s *Server) mountGraph(mux *http.ServeMux) {
	s.route(mux, "GET /graph/v1.0/users", FindUser, graphScope, func(r *http.Request, _ []byte) reply {
		filter := userFilter.FindStringSubmatch(r.URL.Query().Get("$filter"))
		if filter == nil {
			return failure(http.StatusBadRequest, "BadRequest", "Invalid filter clause")
		}
		u := s.user(func(u *User) bool {
			return !u.Outsider && strings.EqualFold(u.Email, strings.ReplaceAll(filter[1], "''", "'"))
		})
		if u == nil {
			return listing()
		}
		return listing(object{"id": u.ID, "displayName": u.Name, "mail": u.Email, "userPrincipalName": u.principal(), "preferredLanguage": u.Locale, "accountEnabled": true})
	})
	s.route(mux, "GET /graph/v1.0/appCatalogs/teamsApps", FindApp, graphScope, func(r *http.Request, _ []byte) reply {
		if r.URL.Query().Get("$filter") != "externalId eq '"+AppID+"'" {
			return listing()
		}
		return listing(object{"id": catalogID, "externalId": AppID})
	})
	s.route(mux, "POST /graph/v1.0/users/{id}/teamwork/installedApps", Install, graphScope, func(r *http.Request, body []byte) reply {
		var asked map[string]string
		switch u := s.user(func(u *User) bool { return u.ID == r.PathValue("id") }); {
		case u == nil || json.Unmarshal(body, &asked) != nil || asked["teamsApp@odata.bind"] != s.URL+"/graph/v1.0/appCatalogs/teamsApps/"+catalogID:
			return failure(http.StatusNotFound, "NotFound", "")
		case !u.NoApp:
			return failure(http.StatusConflict, "Conflict", "AppEntitlement already exists")
		default:
			u.NoApp = false
			return reply{status: http.StatusCreated}
		}
	})
	const thread = "GET /graph/v1.0/teams/" + groupID + "/channels/{channel}/messages/{thread}"
	s.route(mux, thread, ReadThread, graphScope, func(r *http.Request, _ []byte) reply {
		all := s.thread(r)
		if len(all) == 0 {
			return failure(http.StatusNotFound, "NotFound", "")
		}
		return reply{status: http.StatusOK, body: all[len(all)-1]}
	})
	s.route(mux, thread+"/replies", ReadThread, graphScope, func(r *http.Request, _ []byte) reply {
		all := s.thread(r)
		top, _ := strconv.Atoi(r.URL.Query().Get("$top"))
		skip, _ := strconv.Atoi(r.URL.Query().Get("$skiptoken"))
		if top < 1 || top > 50 || len(all) == 0 {
			return failure(http.StatusBadRequest, "BadRequest", "")
		}
		rest := all[skip : len(all)-1]
		page := listing(rest[:min(top, len(rest))]...)
		if len(rest) > top {
			page.body.(object)["@odata.nextLink"] = s.URL + r.URL.EscapedPath() + "?$top=" + strconv.Itoa(top) + "&$skiptoken=" + strconv.Itoa(skip+top)
		}
		return page
	})
}

// thread returns the newest message first.
func (s *Server) thread(r *http.Request) (all []object) {
	add := func(m remark, from object) {
		if m.Channel != r.PathValue("channel") || m.Thread != r.PathValue("thread") {
			return
		}
		attachments := []object{}
		if m.card != "" {
			m.html, attachments = `<attachment id="1"></attachment>`, []object{{"id": "1", "contentType": "application/vnd.microsoft.card.adaptive", "content": m.card}}
		}
		millis, _ := strconv.ParseInt(m.ID, 10, 64)
		all = append(all, object{
			"id": m.ID, "messageType": "message", "createdDateTime": time.UnixMilli(millis), "from": from,
			"subject": m.subject, "body": object{"contentType": "html", "content": m.html}, "attachments": attachments,
		})
	}
	for _, m := range s.remarks {
		add(m, object{"user": object{"id": m.by.ID, "displayName": m.by.Name}})
	}
	for _, p := range s.posts {
		add(remark{Sent: Sent{ID: p.ID, Channel: p.Channel, Thread: p.Thread}, html: p.Text, card: string(p.Card)}, object{"application": object{"id": AppID, "displayName": "Errand"}})
	}
	slices.SortFunc(all, func(a, b object) int { return strings.Compare(b["id"].(string), a["id"].(string)) })
	return all
}
