// Package google gives Gmail, Calendar, Drive, Contacts and Tasks as tools.
package google

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"errand/integrations/kind"
	"errand/integrations/kinds/suite"
)

// Address is that of an integration with Google itself. Under any other, all the APIs are found by their paths.
const Address = "https://www.googleapis.com"

const (
	scopePrefix = Address + "/auth/"

	readsMail      = scopePrefix + "gmail.readonly"
	writesMail     = scopePrefix + "gmail.compose"
	movesMail      = scopePrefix + "gmail.modify"
	readsEvents    = scopePrefix + "calendar.events.readonly"
	writesEvents   = scopePrefix + "calendar.events"
	readsFreeTimes = scopePrefix + "calendar.freebusy"
	readsFiles     = scopePrefix + "drive.readonly"
	addsFiles      = scopePrefix + "drive.file"
	writesCells    = scopePrefix + "spreadsheets"
	readsContacts  = scopePrefix + "contacts.readonly"
	readsDirectory = scopePrefix + "directory.readonly"
	readsTasks     = scopePrefix + "tasks.readonly"
	writesTasks    = scopePrefix + "tasks"
)

// Service is Google Workspace.
var Service = suite.Service{
	Tools: sync.OnceValue(func() []suite.Tool {
		return slices.Concat(inboxTools(), letterTools(), labelTools(), calendarTools(), meetingTools(), driveTools(), sheetTools(), peopleTools(), taskTools())
	}),
	Prove:   prove,
	Explain: explain,
	Origins: func(address string) []string {
		return []string{gmail.root(address), sheets.root(address), people.root(address), tasks.root(address)}
	},
}

// api is where one of Google's APIs lies.
type api struct{ host, path string }

var (
	gmail    = api{"gmail", "/gmail/v1/users/me"}
	account  = api{"www", "/oauth2/v2"}
	calendar = api{"www", "/calendar/v3"}
	drive    = api{"www", "/drive/v3"}
	sheets   = api{"sheets", "/v4/spreadsheets"}
	people   = api{"people", "/v1"}
	tasks    = api{"tasks", "/tasks/v1"}
)

func (a api) root(address string) string {
	if strings.EqualFold(address, Address) {
		return "https://" + a.host + ".googleapis.com"
	}
	return address
}

// route fills each * of a pattern with an id, which cannot leave its place.
func (a api) route(pattern string, ids ...string) string {
	for _, id := range ids {
		pattern = strings.Replace(pattern, "*", strings.ReplaceAll(suite.Segment(id), "*", "%2A"), 1)
	}
	return a.path + pattern
}

func (a api) at(c *suite.Call, pattern string, ids ...string) string {
	return a.root(c.Base) + a.route(pattern, ids...)
}

// query takes names and values in turn, and leaves out those without a value.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			values.Add(pair[0], pair[1])
		}
	}
	return values
}

// prove takes any answer as proof, since a person may have declined some scopes or lack some licences.
func prove(ctx context.Context, c *suite.Call) (failure error) {
	for _, proof := range []struct {
		scope string
		suite.Request
	}{
		{readsMail, suite.Request{URL: gmail.at(c, "/labels")}},
		{readsEvents, suite.Request{URL: calendar.at(c, "/calendars/primary/events"), Query: query("maxResults", "1")}},
		{readsFiles, suite.Request{URL: drive.at(c, "/files"), Query: query("pageSize", "1")}},
		{readsContacts, suite.Request{URL: people.at(c, "/people/me/connections"), Query: query("pageSize", "1", "personFields", "names")}},
		{readsDirectory, suite.Request{URL: people.at(c, "/people:searchDirectoryPeople"), Query: query("pageSize", "1", "query", "a", "readMask", "names", "sources", colleagues)}},
		{readsTasks, suite.Request{URL: tasks.at(c, "/users/@me/lists"), Query: query("maxResults", "1")}},
	} {
		if !kind.Covers(c.Scopes, []string{proof.scope}) {
			continue
		}
		_, err := suite.Fetch[struct{}](ctx, c, proof.Request)
		if !suite.Is(err, suite.ScopeMissing) && !suite.Is(err, suite.Unlicensed) && !suite.Is(err, suite.NotEnabled) {
			return err
		}
		if failure == nil || suite.Is(failure, suite.ScopeMissing) {
			failure = err
		}
	}
	return failure
}

// page is a part of a list. Each API has its own name for the entries.
type page[T any] struct {
	Items, Messages, Files, People []T
	NextPageToken                  string
	IncompleteSearch               bool
}

func (p page[T]) entries() []T { return slices.Concat(p.Items, p.Messages, p.Files, p.People) }

// list returns the next page that has entries: Google also sends empty ones that are not the last.
func list[T any](ctx context.Context, c *suite.Call, address string, values url.Values, token string) (found page[T], err error) {
	const mostRequests = 5
	for range mostRequests {
		if token != "" {
			values.Set("pageToken", token)
		}
		found, err = suite.Get[page[T]](ctx, c, address, values)
		if token = found.NextPageToken; err != nil || token == "" || len(found.entries()) > 0 {
			break
		}
	}
	return found, err
}

// removed is the result of a tool that deletes.
type removed struct {
	ID      string `json:"id"`
	Deleted bool   `json:"deleted"`
}
