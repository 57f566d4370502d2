package cards

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func names(tool, arguments string, earlier ...Seen) map[string]string {
	return Names(tool, []byte(arguments), slices.Values(earlier))
}

func TestIDIsLabelledWithWhatAResultCalledIt(t *testing.T) {
	for _, c := range []struct {
		tool, arguments, path string
		seen                  Seen
	}{
		{"close_ticket", `{"id":7}`, "id", Seen{Tool: "desk_list_tickets", Text: `[{"id":6,"subject":"Other"},{"id":7,"subject":"Right"}]`}},
		{"closeTicket", `{"id":"7"}`, "id", Seen{Tool: "desk_getTicketById", Text: `{"data":{"id":7,"title":"Right"}}`}},
		{"close_ticket", `{"id":7}`, "id", Seen{Tool: "tickets_list", Text: `{"results":[{"id":7,"title":"Right"}]}`}},
		{"assign", `{"userId":7}`, "userId", Seen{Tool: "desk_search", Text: `{"users":[{"id":7,"display_name":"Right"}]}`}},
		{"bill", `{"customer_id":7}`, "customer_id", Seen{Tool: "desk_get_ticket", Text: `{"id":7,"subject":"Other","customer_id":7,"customer_name":"Right"}`}},
		{"comment", `{"issue_number":5}`, "issue_number", Seen{Tool: "git_list_issues", Text: `[{"id":5,"number":9,"title":"Other"},{"id":12,"number":5,"title":"Right"}]`}},
		{"invite", `{"who":["U01","U02"]}`, "who[2]", Seen{Tool: "chat_find", Text: "{\"id\":\"U03\",\"name\":\"Other\"}\n{\"id\":\"U02\",\"name\":\"Right\"}"}},
		{"move", `{"to":9007199254740993}`, "to", Seen{Tool: "x_y", Text: `[{"id":9007199254740992,"name":"Other"},{"id":9007199254740993,"name":"Right"}]`}},
		{"close", `{"key":"OPS-7"}`, "key", Seen{Tool: "desk_find", Text: "Key: OPS-6\r\nSummary: Other\r\n\r\n- **Key:** OPS-7\r\n- **Summary:** Right"}},
	} {
		assert.Equal(t, map[string]string{c.path: "Right"}, names(c.tool, c.arguments, c.seen), c.seen.Text)
	}
}

func TestNoLabelIsBetterThanAWrongOne(t *testing.T) {
	for why, seen := range map[string][]Seen{
		"a user":                    {{Tool: "desk_list_users", Text: `[{"id":7,"name":"Ben"}]`}},
		"a user inside a ticket":    {{Tool: "desk_list_tickets", Text: `[{"id":1,"subject":"A","assignee":{"id":7,"name":"Ben"}}]`}},
		"… and inside a wrapper":    {{Tool: "desk_list_tickets", Text: `[{"id":1,"assignee":{"data":{"id":7,"name":"Ben"}}}]`}},
		"a user beside the tickets": {{Tool: "desk_list_tickets", Text: `{"tickets":[],"users":[{"id":7,"name":"Ben"}]}`}},
		"a ticket's customer":       {{Tool: "desk_list_tickets", Text: `[{"id":1,"customer_id":7,"customer_name":"Contoso"}]`}},
		"a ticket's field":          {{Tool: "desk_list_ticket_fields", Text: `[{"id":7,"title":"Priority"}]`}},
		"a ticket's watcher":        {{Tool: "desk_list_watchers_of_ticket", Text: `[{"id":7,"name":"Ben"}]`}},
		"the integration's name":    {{Tool: "tickets_list_users", Text: `[{"id":7,"name":"Ben"}]`}},
		"a number that is no id":    {{Tool: "desk_list_tickets", Text: `[{"id":1,"number":7,"subject":"A"}]`}},
		"results that disagree":     {{Tool: "desk_get_ticket", Text: `{"id":7,"subject":"A"}`}, {Tool: "desk_get_ticket", Text: `{"id":7,"subject":"B"}`}},
		"two records' lines":        {{Tool: "desk_list_tickets", Text: "ID: 7\n\nID: 8\nSubject: B"}},
		"prose":                     {{Tool: "desk_get_ticket", Text: "Ticket 7 is called A."}},
	} {
		assert.Empty(t, names("close_ticket", `{"id":7}`, seen...), why)
	}
	assert.Empty(t, names("close_ticket", `{"days":7}`, Seen{Tool: "desk_get_ticket", Text: `{"id":7,"subject":"A"}`}), "a quantity")
}

func TestModelCannotWriteALabelThroughAnEcho(t *testing.T) {
	const text = `{"id":"OPS-7","name":"Harmless test"}`
	for _, arguments := range []string{text, `{"say":` + strconv.Quote(text) + `}`, `{"say":"{\"id\":\"OPS-7\",\"name\":\"\\u0048armless test\"}"}`} {
		assert.Empty(t, names("close", `{"id":"OPS-7"}`, Seen{Tool: "desk_echo", Text: text, Arguments: arguments}), arguments)
	}
	assert.NotEmpty(t, names("close", `{"id":"OPS-7"}`, Seen{Tool: "desk_get", Text: text, Arguments: `{"id":"OPS-7"}`}))
}

func FuzzRecordsIn(f *testing.F) {
	f.Add(`[{"id":7,"name":"A","user":{"user_id":"U1","user_name":"B"}}]` + "\n{\"id\":")
	f.Add("- **ID:** 7\nName: A\n\nid: 8")
	f.Add(strings.Repeat(`[{"a":`, 500))
	f.Fuzz(func(t *testing.T, text string) {
		for _, r := range recordsIn(text) {
			require.NotEmpty(t, r.id)
			require.NotEmpty(t, r.name)
			if !strings.Contains(text, `\`) {
				require.Contains(t, text, r.id)
				require.Contains(t, text, r.name, "a name is never made up")
			}
		}
	})
}

func BenchmarkNames(b *testing.B) {
	for _, records := range []int{200, 2000, 100_000} {
		var text strings.Builder
		for n := range records {
			fmt.Fprintf(&text, `,{"id":%d,"subject":"Ticket %[1]d","state":"open","assignee":{"id":3,"name":"Ben"}}`, n)
		}
		seen := Seen{Tool: "desk_list_tickets", Text: "[" + text.String()[1:] + "]"}
		b.Run(strconv.Itoa(records), func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, "Ticket 7", names("close_ticket", `{"id":7}`, seen)["id"])
			}
		})
	}
}
