// Package e2e tests the built program from the outside.
package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// Messages that make the obedient model call the helpdesk's tools.
const (
	readTicket  = `use helpdesk_get_ticket {"id":"OPS-7"}`
	closeTicket = `use helpdesk_close_ticket {"id":"OPS-7"}` // needs a card
	addComment  = `use helpdesk_add_comment {"id":"OPS-7"}`  // needs none
)

const outcomeUnknown = "The outcome is unknown"

// helpdeskWith is a file that changes some of the helpdesk's keys.
func helpdeskWith(keys string) string { return "integrations: [{name: helpdesk, " + keys + "}]" }

// everyoneGets is a file that adds an integration for everyone.
func everyoneGets(name, keys string) string {
	return "integrations: [{name: " + name + ", share: [everyone], " + keys + "}]"
}

// holdModel holds the replies to the requests that match.
func holdModel(o *harness.Office, match func(llmfake.Request) bool) *llmfake.Hold {
	hold := llmfake.NewHold()
	o.Model.SetScript(func(r llmfake.Request) llmfake.Reply {
		reply := harness.Obedient(r)
		if match(r) {
			reply.Hold = hold
		}
		return reply
	})
	return hold
}

func anyRequest(llmfake.Request) bool { return true }

func hasResults(r llmfake.Request) bool { return len(r.Results()) > 0 }

func asked(text string) func(llmfake.Request) bool {
	return func(r llmfake.Request) bool { return strings.Contains(r.Asked(), text) }
}

func textsOf(posts []slackfake.Post) (texts []string) {
	for _, post := range posts {
		texts = append(texts, post.Text)
	}
	return texts
}

func assertContainsAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		assert.Contains(t, text, part)
	}
}

var errorID = regexp.MustCompile(`Error id: (\w+)`)

// assertTraceable checks that an operator could find a message's fault in the log.
func assertTraceable(t *testing.T, o *harness.Office, post slackfake.Post) {
	t.Helper()
	id := errorID.FindStringSubmatch(post.Text)
	require.NotNil(t, id, "no error id in %q", post.Text)
	o.Await("the error id in the log", func() bool { return strings.Contains(o.Log(), `"error_id":"`+id[1]+`"`) })
}
