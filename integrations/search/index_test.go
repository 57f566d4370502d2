package search

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var office = []Document{
	{Source: "GitHub", Name: "create_issue", Description: "Open an issue in a repository."},
	{Source: "GitHub", Name: "delete_issue", Description: "Take an issue out of a repository."},
	{Source: "Jira Cloud", Name: "create_issue", Description: "Open an issue in a project."},
	{Source: "Jira Cloud", Name: "createIssue", Description: "Create issue. Create issue in bulk."},
	{Source: "Desk", Name: "get_ticket", Description: "Return one ticket."},
	{Source: "Desk", Name: "turn_on_alerts"},
	{Source: "Desk", Name: "turn_off_alerts"},
	{Source: "Desk", Name: "help"},
	{Source: "Mail", Name: "dispatch", Title: "Send an email"},
	{Source: "Cloud", Name: "listS3Buckets"},
	{Source: "Cloud", Name: "timesheet", Description: "Record the time spent on youtube."},
	{Source: "Personal", Name: "urlaubsantrag_stellen", Description: "Reicht einen Antrag ein."},
	{Source: "Personal", Name: "rechnung_pruefen", Description: "Prüft die Größe einer Rechnung."},
	{Source: "Personal", Name: "tianqi", Description: "查询城市天气预报"},
	{Source: "Shop", Name: "ship", Schema: json.RawMessage(`{"type": "object", "properties": {
		"postcode": {"type": "string", "description": "Where the parcel goes"},
		"extras": {"type": "array", "items": {"anyOf": [{"enum": ["overnight", 7]}]}}}}`)},
}

func TestRanksTheRightToolFirst(t *testing.T) {
	index := New(office)
	for _, c := range []struct{ why, query, want string }{
		{"English stem", "my tickets", "get_ticket"},
		{"German stem", "Rechnungen", "rechnung_pruefen"},
		{"accents and case", "GROSSE", "rechnung_pruefen"},
		{"German compound in the tool", "Ich brauche Urlaub", "urlaubsantrag_stellen"},
		{"German compound in the query", "Rechnungsnummer", "rechnung_pruefen"},
		{"English compound", "sheets", "timesheet"},
		{"prefix", "repo", "create_issue"},
		{"typo", "tikcet", "get_ticket"},
		{"hyphen", "e-mail", "dispatch"},
		{"capital inside a brand", "YouTube", "timesheet"},
		{"camelCase and digits", "s3 bucket", "listS3Buckets"},
		{"stop word in a name", "alerts off", "turn_off_alerts"},
		{"another verb", "remove an issue", "delete_issue"},
		{"another verb alone", "remove", "delete_issue"},
		{"German verb", "lösche das Issue", "delete_issue"},
		{"Chinese", "明天的天气", "tianqi"},
		{"parameter name", "postcode", "ship"},
		{"parameter description", "parcel", "ship"},
		{"nested choice", "overnight", "ship"},
	} {
		t.Run(c.why, func(t *testing.T) {
			found := index.Search(c.query, 1, nil)
			require.Len(t, found, 1)
			assert.Equal(t, c.want, office[found[0]].Name)
		})
	}
}

func TestExactNameComesFirst(t *testing.T) {
	index := New(office)
	for query, want := range map[string]int{
		"createIssue":             3,
		"github_create_issue":     0,
		"jira_cloud_create_issue": 2,
		"jira-cloud_createIssue":  3,
		"jira_create_issue":       2,
		"Help":                    7,
		"servicedesk_help":        7,
	} {
		assert.Equal(t, []int{want}, index.Search(query, 1, nil), query)
	}
	assert.Equal(t, []int{7}, index.Search(" help\n", 1, nil))
	assert.ElementsMatch(t, []int{0, 2}, index.Search("create_issue", 2, nil))
}

func TestReturnsOnlyRealMatches(t *testing.T) {
	index := New(office)
	for _, query := range []string{
		"", " ?! ", "\xff\x00", "zebra", "is it on or off", "kannst du mir bitte helfen",
		"get the weather", "zeige das Wetter", "object string properties",
	} {
		assert.Empty(t, index.Search(query, 5, nil), query)
	}
	assert.Empty(t, New(nil).Search("issue", 5, nil))
	assert.Empty(t, New([]Document{{}}).Search("?", 5, nil))
}

func TestTiesKeepTheirOrderAndKeepFiltersBeforeTheLimit(t *testing.T) {
	index := New(slices.Repeat([]Document{{Name: "close_ticket"}}, 50))
	odd := func(document int) bool { return document%2 == 1 }
	for _, query := range []string{"ticket", "close_ticket"} {
		assert.Equal(t, []int{0, 1, 2}, index.Search(query, 3, nil))
		assert.Equal(t, []int{1, 3, 5}, index.Search(query, 3, odd))
		assert.Len(t, index.Search(query, math.MaxInt, odd), 25)
		assert.Empty(t, index.Search(query, 0, nil))
		assert.Empty(t, index.Search(query, -1, nil))
	}
}

func TestConcurrentSearchesGiveTheStartOfTheFullRanking(t *testing.T) {
	text := newProse()
	documents := text.tools(300)
	shared, separate := New(documents), New(documents)
	var searches sync.WaitGroup
	for range 20 {
		query := text.words(20, " ")
		searches.Go(func() {
			assert.Equal(t, separate.Search(query, len(documents), nil)[:7], shared.Search(query, 7, nil))
		})
	}
	searches.Wait()
}

func TestHugeAndBrokenInputIsReadUpToABound(t *testing.T) {
	filler := strings.Repeat("lorem ", 1<<18)
	index := New([]Document{
		{Name: "wordy", Description: "walrus " + filler + "zebra"},
		{Name: "wide", Schema: json.RawMessage(`{"properties":{"otter":{},"x":{"title":"` + filler + `"},"zebra":{}}}`)},
		{Name: "deep", Schema: json.RawMessage(strings.Repeat(`{"items":`, 100) + `{"title":"zebra"}` + strings.Repeat("}", 100))},
		{Name: "broken", Schema: json.RawMessage(`{"properties":[{"`)},
	})
	assert.Equal(t, []int{0}, index.Search("walrus", 5, nil))
	assert.Equal(t, []int{1}, index.Search("otter", 5, nil))
	assert.Equal(t, []int{3}, index.Search("broken", 5, nil))
	assert.Empty(t, index.Search("zebra", 5, nil))
	assert.Equal(t, []int{1}, index.Search("otter "+strings.Repeat("x ", 1<<20)+"walrus", 5, nil))
}

func FuzzAnyToolIsFoundByItsName(f *testing.F) {
	f.Add("get_URLs2", "Lists links. Größe 天气", `{"properties":{"a":{"enum":["b"]}}}`)
	f.Add("--", "\xff", `{"items":{"anyOf":[{"title":"\u12`)
	f.Fuzz(func(t *testing.T, name, description, schema string) {
		if strings.TrimSpace(name) != name || name == "" || name == description || len(name) > maxNameBytes {
			t.Skip("not a name of its own")
		}
		index := New([]Document{
			{Name: description, Description: name},
			{Name: name, Description: description, Schema: json.RawMessage(schema)},
		})
		assert.Equal(t, []int{1}, index.Search(name, 1, nil))
	})
}
