// Package teamsfake is a Teams tenant on a loopback port, for tests: Entra's
// tokens, the Bot Connector with its keys, and Graph. It refuses what they
// refuse, and signs its activities.
//
//	teams := teamsfake.Start(t)
//	ana := teams.AddUser(teamsfake.User{Email: "ana@example.com"})
//	// Start the app with teams.Env(), and let it reach teams.Address.
//	teams.DeliverTo(appURL + "/teams/messages")
//
//	ana.DM("close OPS-7")
//	card := teams.WaitPost(teamsfake.In(ana.Channel), teamsfake.WithButton("confirm"))
//	ana.Click(card, "confirm")
//	teams.WaitPost(teamsfake.Is(card), teamsfake.Containing("Confirmed"))
//
// A click's [Answer] holds the note or the dialog that only its user sees.
// [Server.Refuse], [Server.Throttle] and [Server.HoldAfter] act on the next call of a kind.
package teamsfake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The bot's registration.
const (
	AppID    = "0a1b2c3d-1111-4222-8333-444455556666"
	TenantID = "7e8f9a0b-7777-4888-9999-aaaabbbbcccc"
	Secret   = "fake~secret.of-the_bot"
	botID    = "28:" + AppID
)

// Conversations that every user is in.
const (
	General   = "19:general@thread.tacv2"
	GroupChat = "19:group@thread.v2"
)

// The kinds of call.
const (
	Token      = "token"
	Keys       = "keys"
	Send       = "send"
	Typing     = "typing"
	Step       = "step"
	Final      = "final"
	Update     = "update"
	Delete     = "delete"
	Member     = "member"
	CreateChat = "create chat"
	Team       = "team"
	Download   = "download"
	Upload     = "upload"
	FindUser   = "find user"
	FindApp    = "find app"
	Install    = "install"
	ReadThread = "read thread"
)

// Server is the tenant.
type Server struct {
	// URL is the base of all its addresses, and Address its host and port.
	URL, Address string
	// ServiceURL is the one in its activities.
	ServiceURL string

	t      testing.TB
	client *http.Client

	mu      sync.Mutex
	changed chan struct{}
	target  string
	counter int
	users   []*User
	posts   []*Post
	byID    map[string]*Post
	remarks []remark
	files   map[string]File
	calls   []string
	faults  map[string][]fault
	tokens  map[string]string
	keys    []Key
	signed  string
	sends   map[string][]time.Time
	limited bool
}

// Start returns a tenant that ends with the test.
func Start(t testing.TB) *Server {
	s := &Server{
		t: t, client: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}, changed: make(chan struct{}),
		byID: map[string]*Post{}, files: map[string]File{}, faults: map[string][]fault{}, tokens: map[string]string{}, sends: map[string][]time.Time{},
		keys: []Key{TeamsKey},
	}
	mux := http.NewServeMux()
	s.mountEntra(mux)
	s.mountConnector(mux)
	s.mountGraph(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Cleanup(s.client.CloseIdleConnections)
	s.URL, s.Address, s.ServiceURL = server.URL, server.Listener.Addr().String(), server.URL+"/emea/"
	return s
}

// CloudEnv returns the variables that lead an app here.
func (s *Server) CloudEnv() []string {
	return []string{"TEAMS_OPENID_URL=" + s.URL + "/openid", "TEAMS_TOKEN_URL=" + s.URL + "/login/{tenant}", "TEAMS_GRAPH_URL=" + s.URL + "/graph"}
}

// Env is CloudEnv with the bot's registration.
func (s *Server) Env() []string {
	return append(s.CloudEnv(), "TEAMS_APP_ID="+AppID, "TEAMS_APP_SECRET="+Secret, "TEAMS_TENANT_ID="+TenantID)
}

// DeliverTo sets the bot's messaging endpoint.
func (s *Server) DeliverTo(url string) { s.locked(func() { s.target = url }) }

func (s *Server) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *Server) nextID() string {
	s.counter++
	return strconv.Itoa(1_700_000_000_000 + s.counter)
}

// wait returns once a condition holds, which is checked under the lock.
func (s *Server) wait(what string, holds func() bool) {
	s.t.Helper()
	for deadline := time.After(time.Minute); ; {
		s.mu.Lock()
		done, changed := holds(), s.changed
		if s.mu.Unlock(); done {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			s.t.Fatalf("waited in vain for %s in Teams:\n%.20000s", what, s)
		}
	}
}

// Calls returns the kinds of all calls so far.
func (s *Server) Calls() (calls []string) {
	s.locked(func() { calls = slices.Clone(s.calls) })
	return calls
}

// WaitCall returns once a call of a kind has come.
func (s *Server) WaitCall(kind string) {
	s.t.Helper()
	s.wait("a call: "+kind, func() bool { return slices.Contains(s.calls, kind) })
}

func (s *Server) String() string {
	var all strings.Builder
	s.locked(func() {
		for _, post := range s.posts {
			fmt.Fprintf(&all, "%s %s %s (draft: %t): %q %v\n", post.Channel, post.Thread, post.ID, post.draft, post.Text, post.Buttons)
		}
		fmt.Fprintln(&all, "calls:", s.calls)
	})
	return all.String()
}

type object = map[string]any

// reply is an answer to a call. A body of bytes is sent as it is.
type reply struct {
	status     int
	body       any
	retryAfter int
}

func failure(status int, code, message string) reply {
	return reply{status: status, body: object{"error": object{"code": code, "message": message}}}
}

// route serves a kind of call. With a scope, it needs a token for that.
func (s *Server) route(mux *http.ServeMux, pattern, kind, scope string, do func(r *http.Request, body []byte) reply) {
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		kind := cmp.Or(kind, kindOf(body))
		var answer reply
		var f fault
		s.locked(func() {
			s.calls = append(s.calls, kind)
			if scope != "" && s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")] != strings.Replace(scope, "{url}", s.URL, 1) {
				answer = reply{status: http.StatusUnauthorized, body: object{"message": "Authorization has been denied for this request."}}
			} else if f = s.nextFault(kind); f.reply.status != 0 {
				answer = f.reply
			} else {
				answer = do(r, body)
			}
		})
		if f.hold != nil && !f.hold.keep() {
			panic(http.ErrAbortHandler)
		}
		if answer.status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", strconv.Itoa(answer.retryAfter))
		}
		content, raw := answer.body.([]byte)
		if !raw && answer.body != nil {
			w.Header().Set("Content-Type", "application/json")
			content, _ = json.Marshal(answer.body)
		}
		w.WriteHeader(answer.status)
		_, _ = w.Write(content)
	})
}
