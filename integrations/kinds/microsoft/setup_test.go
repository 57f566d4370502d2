package microsoft_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/integrations/arguments"
	"errand/integrations/kind"
	"errand/integrations/kinds/microsoft"
	"errand/integrations/kinds/microsoft/graphfake"
	"errand/integrations/kinds/suite"
	"errand/models"
)

const (
	ana, ben, cy = "ana@contoso.example", "ben@contoso.example", "cy.o'neil@contoso.example"
	support      = "support@contoso.example"
	outsider     = "eve@fabrikam.example"
)

type args map[string]any

var graph = suite.Kind{Service: microsoft.Service}

var offered = sync.OnceValue(func() map[string]kind.Tool {
	var scopes []string
	for _, tool := range microsoft.Service.Tools() {
		scopes = append(scopes, tool.Scopes...)
	}
	offer, _ := graph.Discover(context.Background(), kind.Conn{Keys: &kind.Keys{Auth: models.Auth{Quirks: models.Quirks{Scopes: scopes}}}})
	tools := map[string]kind.Tool{}
	for _, tool := range offer.Tools {
		tools[tool.Name] = tool
	}
	return tools
})

var forms sync.Map

// tenant is a stand-in, in which Ana calls each tool with no more than the scopes that it declares and User.Read.
type tenant struct {
	*graphfake.Graph
	t    testing.TB
	conn kind.Conn
	// expired ends the token, and scopes take the place of a tool's.
	expired bool
	scopes  []string
}

// seen collects what the tests of TestTools have sent and got.
var seen struct {
	sync.Mutex
	exchanges []graphfake.Exchange
}

func newTenant(t testing.TB) *tenant {
	g := graphfake.New(func(token string) (graphfake.Grant, bool) {
		words := strings.Fields(token)
		return graphfake.Grant{User: ana, Scopes: words, Expired: slices.Contains(words, "expired")}, len(words) > 0
	})
	server, elsewhere := httptest.NewServer(g), httptest.NewServer(g)
	g.Elsewhere = elsewhere.URL
	t.Cleanup(func() {
		server.Close()
		elsewhere.Close()
		seen.Lock()
		defer seen.Unlock()
		seen.exchanges = append(seen.exchanges, g.Exchanges()...)
	})
	g.AddUser("Ana Alvarez", ana)
	g.AddUser("Ben Braun", ben)
	g.AddUser("Cy O'Neil", cy)
	g.AddUser("Support", support, ana)
	zone, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	return &tenant{Graph: g, t: t, conn: kind.Conn{
		Session: server.URL, URL: server.URL + "/v1.0", Zone: zone, Keys: &kind.Keys{Auth: models.Auth{Type: models.OAuth}, Hide: func(string) {}},
		Client: &http.Client{Transport: server.Client().Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}}
}

func (x *tenant) try(name string, given args) (kind.Result, error) {
	x.t.Helper()
	tool, known := offered()[name]
	require.True(x.t, known, name)
	raw, err := json.Marshal(given)
	require.NoError(x.t, err)
	form, _ := forms.LoadOrStore(name, arguments.NewForm(tool.Schema, nil))
	if len(raw) < 1<<16 { // the gate checks a file's handle, not its content
		_, err = form.(*arguments.Form).Check(raw)
		require.NoError(x.t, err)
	}
	conn, words := x.conn, append([]string{"User.Read"}, tool.Scopes...)
	if x.scopes != nil {
		words = x.scopes
	}
	if x.expired {
		words = []string{"expired"}
	}
	conn.Token = func(context.Context) (string, error) { return strings.Join(words, " "), nil }
	return graph.Call(x.t.Context(), conn, tool, raw)
}

func (x *tenant) result(name string, given args) kind.Result {
	x.t.Helper()
	result, err := x.try(name, given)
	require.NoError(x.t, err, name)
	require.False(x.t, result.IsError, "%s: %s", name, result.Text)
	return result
}

func (x *tenant) call(name string, given args) gjson.Result {
	x.t.Helper()
	return gjson.Parse(x.result(name, given).Text)
}

// refused expects an error for the model that holds a text.
func (x *tenant) refused(name string, given args, says string) {
	x.t.Helper()
	result, err := x.try(name, given)
	require.NoError(x.t, err, name)
	require.True(x.t, result.IsError, "%s: %s", name, result.Text)
	require.Contains(x.t, result.Text, says, name)
}

// sent returns the HTTP requests that a function causes.
func (x *tenant) sent(do func()) (requests []string) {
	before := len(x.Exchanges())
	do()
	for _, e := range x.Exchanges()[before:] {
		if !e.InBatch {
			requests = append(requests, e.Method+" "+e.Path)
		}
	}
	return requests
}

func texts(of gjson.Result, path string) []string {
	list := []string{}
	for _, one := range of.Get(path).Array() {
		list = append(list, one.String())
	}
	return list
}

func utc(text string) time.Time {
	at, err := time.Parse("2006-01-02T15:04", text)
	if err != nil {
		panic(err)
	}
	return at
}

func file(name string, data []byte) args {
	return args{"name": name, "content": base64.StdEncoding.EncodeToString(data)}
}

func (a args) with(pairs ...any) args {
	joined := maps.Clone(a)
	for i := 0; i < len(pairs); i += 2 {
		joined[fmt.Sprint(pairs[i])] = pairs[i+1]
	}
	return joined
}

// furnish fills the tenant, and returns arguments with which each tool works.
func (x *tenant) furnish() map[string]args {
	mail := x.Deliver(ana, graphfake.Mail{From: ben, Subject: "Budget", Body: "See the file.", Attachments: []graphfake.File{{Name: "a.txt", Data: []byte("figures")}}})
	x.Deliver(ana, graphfake.Mail{From: ben, Folder: "Inbox/Projects"})
	mine := x.AddEvent(ana, graphfake.Event{Subject: "Review", Start: utc("2027-01-11T09:00"), End: utc("2027-01-11T10:00"), Attendees: []string{ben}})
	invited := x.AddEvent(ana, graphfake.Event{Subject: "Lunch", Start: utc("2027-01-11T11:00"), End: utc("2027-01-11T12:00"), Organizer: ben})
	document := x.AddFile("Finance", graphfake.File{Name: "budget.txt", Data: []byte("figures")})
	chat := x.AddChat("", ana, ben)
	x.Post(chat, ben, "the budget")
	x.AddChannel("Finance", "General")
	task := x.AddTask(ana, "Tasks", "Budget")
	letter, week, budget := args{"to": []string{ben}, "subject": "Hello", "body": "Hello"}, args{"start": "2027-01-11", "end": "2027-01-15"}, args{"query": "budget"}
	return map[string]args{
		"mail_search": budget, "mail_read": {"id": mail}, "mail_attachment": {"id": mail, "number": 1}, "mail_draft": letter, "mail_send": letter,
		"mail_reply": letter.with("id", mail), "mail_move": {"id": mail, "folder": "archive"},
		"calendar_list": week, "calendar_read": {"id": mine}, "calendar_find_time": week.with("minutes", 30), "calendar_create": week.with("subject", "Fair"),
		"calendar_update": {"id": mine, "subject": "Other"}, "calendar_respond": {"id": invited, "response": "accept"}, "calendar_cancel": {"id": mine},
		"files_search": budget, "files_browse": {}, "files_sites": {"query": "finance"}, "files_read": {"id": document}, "files_upload": file("a.txt", []byte("a")), "files_delete": {"id": document},
		"teams_chats": {}, "teams_channels": {}, "teams_search": budget, "teams_read": {"conversation": chat}, "teams_send": {"to": []string{ben}, "body": "Hello"},
		"teams_post":    {"conversation": x.AddChat("Plan", ana, ben, cy), "body": "Hello"},
		"people_search": {"query": "ben"}, "contacts_search": {},
		"tasks_list": {}, "tasks_read": {"id": task}, "tasks_create": {"title": "Call"}, "tasks_update": {"id": task, "done": true}, "tasks_delete": {"id": task},
	}
}
