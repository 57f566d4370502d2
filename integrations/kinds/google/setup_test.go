package google

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/arguments"
	"errand/integrations/kind"
	"errand/integrations/kinds/google/googlefake"
	"errand/integrations/kinds/suite"
	"errand/models"
)

type object = googlefake.Object

var (
	berlin, _ = time.LoadLocation("Europe/Berlin")
	subject   = suite.Kind{Service: Service}
)

func allScopes() (scopes []string) {
	for _, tool := range Service.Tools() {
		scopes = append(scopes, tool.Scopes...)
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

var offered = sync.OnceValue(func() []kind.Tool {
	offer, _ := subject.Discover(context.Background(), kind.Conn{Keys: keys()})
	return offer.Tools
})

func keys() *kind.Keys {
	keys := &kind.Keys{Auth: models.Auth{Type: models.OAuth}, Hide: func(string) {}}
	keys.Auth.Quirks.Scopes = allScopes()
	return keys
}

// desk is Ana's, who lives in Berlin. Each call's token has only the scopes that its tool declares.
type desk struct {
	t testing.TB
	*googlefake.Server
	ana  *googlefake.User
	conn kind.Conn
	// token, if set, is sent in place of that one.
	token string
}

// direct reaches a handler without a socket, so that synctest can pass the waits.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	d.ServeHTTP(answer, r)
	return answer.Result(), nil
}

func newDesk(t testing.TB) *desk {
	server := googlefake.Unstarted(t, peers.GoogleAPIs(t), func(token string) (string, []string) {
		if token == "expired" {
			return "", nil
		}
		return "ana@acme.example", strings.Split(token, ",")
	})
	conn := kind.Conn{URL: "http://127.0.0.1", Client: &http.Client{Transport: direct{server}}, Keys: keys(), Zone: berlin}
	return &desk{t: t, Server: server, ana: server.User("ana@acme.example"), conn: conn}
}

func (d *desk) with(scopes ...string) kind.Conn {
	conn := d.conn
	conn.Token = func(context.Context) (string, error) { return cmp.Or(d.token, strings.Join(scopes, ",")), nil }
	return conn
}

// call checks the arguments as the gate does. Each %s in them is a value, in JSON.
func (d *desk) call(name, given string, values ...any) (kind.Result, error) {
	d.t.Helper()
	tool := offered()[slices.IndexFunc(offered(), func(tool kind.Tool) bool { return tool.Name == name })]
	filled := fmt.Sprintf(given, suite.Each(values, func(value any) any { return suite.JSON(value) })...)
	checked := json.RawMessage(filled)
	if len(filled) < 1<<16 { // the gate checks a file's handle
		var err error
		checked, err = arguments.NewForm(tool.Schema, nil).Check(checked)
		require.NoError(d.t, err)
	}
	return subject.Call(d.t.Context(), d.with(tool.Scopes...), tool, checked)
}

func (d *desk) result(name, given string, values ...any) kind.Result {
	d.t.Helper()
	result, err := d.call(name, given, values...)
	require.NoError(d.t, err)
	require.False(d.t, result.IsError, result.Text)
	return result
}

func (d *desk) ok(name, given string, values ...any) gjson.Result {
	d.t.Helper()
	return gjson.Parse(d.result(name, given, values...).Text)
}

// refused returns what the model is told about a call that failed.
func (d *desk) refused(name, given string, values ...any) string {
	d.t.Helper()
	result, err := d.call(name, given, values...)
	require.NoError(d.t, err)
	require.True(d.t, result.IsError, result.Text)
	return result.Text
}

// asked returns the methods of the requests since it was last called.
func (d *desk) asked() []string {
	return suite.Each(d.Requests(), func(r googlefake.Request) string { return r.Method })
}

func texts(list gjson.Result) []string { return suite.Each(list.Array(), gjson.Result.String) }

func timed(subject, start, end string) object {
	return object{"summary": subject, "start": object{"dateTime": start}, "end": object{"dateTime": end}}
}

func invitation() object {
	event := timed("Audit", "2027-03-02T09:00:00Z", "2027-03-02T10:00:00Z")
	event["organizer"] = object{"email": "bo@acme.example"}
	event["attendees"] = []object{{"email": "bo@acme.example", "responseStatus": "accepted"}, {"email": "ana@acme.example"}, {"email": "cy@acme.example", "responseStatus": "tentative"}}
	return event
}

func budget() googlefake.File {
	return googlefake.File{Name: "Budget", Type: googlefake.Spreadsheet, Sheets: []*googlefake.Sheet{
		{Name: "Ana's plan", Rows: [][]any{{"Item", "Cost"}, {"Desk", 120.5}, {"Sum", googlefake.Formula{Text: "=SUM(B2)", Value: 120.5}}}},
		{Name: "Notes", Rows: [][]any{{"Ask Bo"}}},
	}}
}
