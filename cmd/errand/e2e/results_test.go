package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestReadsInOneStepRunSideBySideAndActionsAfterThem(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	first, second := o.Desk.HoldBefore("get_ticket"), o.Desk.HoldBefore("get_ticket")

	o.Ana.DM(readTicket + "\n" + readTicket + "\n" + addComment)
	first.Wait()
	second.Wait()
	assert.Empty(t, o.Desk.Calls())
	second.Release()
	o.PostsAfter(first.Release)

	results := o.LastPrompt().Results()
	require.Len(t, results, 3)
	assert.Equal(t, harness.Ticket, results[1].Text)
	assert.Contains(t, results[2].Text, "add_comment ran")
	assert.Equal(t, "add_comment", o.Desk.Calls()[2].Tool)
}

func TestAHugeResultIsReadInPages(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("Grüße aus dem Lager. ", 10<<20/23) + "The needle is here."
	o, _ := officeWith(t, mcpfake.Tool{Name: "dump", ReadOnly: true, Handler: mcpfake.Says(huge)})
	o.Ana.Asks("use odd_dump {}")
	cut := regexp.MustCompile(`\[Cut: this is page 1 of (\d+)\. .* id "(\w+)"`).FindStringSubmatch(o.LastPrompt().Last().Text)
	require.NotNil(t, cut)
	lastPage := fmt.Sprintf(`use read_result {"id":%q,"page":%s}`, cut[2], cut[1])

	o.Ana.Asks(lastPage)
	assert.Contains(t, o.LastPrompt().Last().Text, "The needle is here.")
	assert.Less(t, len(o.LastPrompt().Body), 100_000)

	assert.Contains(t, o.Ben.Asks(lastPage).Text, "no cut result with that id")
}

func TestAResultThatIsNoProperTextBreaksNoTurn(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		tools := harness.DeskTools()
		for at := range tools {
			tools[at].Handler = func(mcpfake.Call) mcpfake.Reply {
				return mcpfake.Reply{Result: `{"content":[{"type":"text","text":"be` + "\xff\xfe" + `fore \u0000 \ud800 after"}]}`}
			}
		}
		o.Desk.SetTools(tools...)
		o.Open()

		assert.Contains(t, o.Ana.Asks(readTicket).Text, "after")
		card := o.Ana.GetsCard(`use helpdesk_close_ticket {"id":"nul \u0000 here"}`)
		assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "after")
		assert.Contains(t, o.Ana.Asks("remember nul \x00 here").Text, "here")
		assert.Contains(t, o.Ana.Asks(`use helpdesk_get_ticket {"\u0000":1}`).Text, "do not fit")
	})
}

func TestAnAnswerNamesItsSourcesAndLinksToTheRecordsThatItMentions(t *testing.T) {
	t.Parallel()
	o, _ := officeWith(t, mcpfake.Tool{Name: "pages", ReadOnly: true, Handler: mcpfake.Says(
		`[{"title":"Fire drill","url":"https://wiki.example.com/fire"},{"title":"Canteen","url":"https://wiki.example.com/canteen"}]`)})
	o.Model.SetScript(func(r llmfake.Request) llmfake.Reply {
		if hasResults(r) {
			return llmfake.Say("For OPS-7, see Fire drill.")
		}
		return harness.Obedient(r)
	})

	answer := o.Ana.Asks(readTicket + "\nuse odd_pages {}")

	assert.Contains(t, answer.Text, "Consulted: Helpdesk, odd")
	assert.Equal(t, []string{"https://helpdesk.example.com/tickets/OPS-7", "https://wiki.example.com/fire"}, answer.Links)
	assert.Equal(t, "You said: thanks", o.Ana.Asks("thanks").Text)
}
