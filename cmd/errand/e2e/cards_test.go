package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/llm/llmfake"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestTheConversationGoesOnWhileACardIsOpen(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	card := o.Ana.GetsCard(closeTicket)

	assert.Equal(t, "You said: yes", o.Ana.Asks("yes").Text)
	assert.Contains(t, o.Ana.Asks(closeTicket).Text, "already waits for you on an earlier card")
	o.Ana.Asks("new")
	assert.Empty(t, o.Desk.Calls())

	assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "Outcome done")
	assert.Len(t, o.Desk.Calls(), 1)
}

func TestACardIsVoidOnceWhatItShowedHasChanged(t *testing.T) {
	t.Parallel()
	const changed, withdrawn = "has changed since this card was made", "you can no longer use this tool"
	o := harness.New(t)
	moved := o.AddServer(mcpfake.Options{Tools: harness.DeskTools()})
	o.Open()
	redefined := harness.DeskTools()
	redefined[1].Description = "Closes a ticket, and writes to the customer."

	for _, c := range []struct{ name, file, why string }{
		{"definition", helpdeskWith(""), changed},
		{"account", helpdeskWith(`accounts: [{owner: ana@example.com, secret: "${TEAM_KEY}"}]`), changed},
		{"address", helpdeskWith("url: " + moved.URL + `, share: [everyone], accounts: [{owner: ana@example.com, secret: "${TEAM_KEY}"}]`), changed},
		{"switch", helpdeskWith("enabled: false"), withdrawn},
		{"permission", helpdeskWith("permissions: {tools: {close_ticket: deny}}"), withdrawn},
	} {
		card := o.Ana.GetsCard(closeTicket)
		o.Desk.SetTools(redefined...)
		o.Apply(c.file)

		assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, c.why, c.name)
		assert.Contains(t, o.Now(card).Text, c.why, c.name)
		assert.Empty(t, append(o.Desk.Calls(), moved.Calls()...), c.name)
		o.Apply(helpdeskWith("enabled: true"))
	}
}

func TestACardExpires(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)

	clicked := o.Ana.GetsCard(closeTicket)
	o.Exec("UPDATE calls SET expires_at = expires_at - 24*3600*1000000")
	o.Ana.Clicks(clicked, "confirm")
	o.Ana.IsToldPrivately("has expired")
	assert.Contains(t, o.Now(clicked).Text, "It expired")

	forgotten := o.Ben.GetsCard(closeTicket)
	o.Exec("UPDATE river_job SET state = 'available', scheduled_at = datetime(scheduled_at, '-24 hours') WHERE kind = 'call.expire'")
	o.Await("the card to lose its buttons", func() bool { return len(o.Now(forgotten).Buttons) == 0 })
	assert.Contains(t, o.Now(forgotten).Text, "It expired")

	assert.Empty(t, o.Desk.Calls())
}

func TestWhatDoesNotFitOnACardIsOneClickAway(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	arguments := fmt.Sprintf(`{"id":"OPS-7","text":"%sThe end."}`, strings.Repeat("A long story. ", 1000))
	card := o.Ana.GetsCard("use helpdesk_close_ticket " + arguments)
	assert.Contains(t, card.Text, "too long to show here")
	assert.NotContains(t, card.Text, "The end.")

	o.Ben.Asks("hello")
	assert.Empty(t, o.Ben.Clicks(card, "show_all"))
	o.Ben.IsToldPrivately("Only Ana")

	all := strings.Join(textsOf(o.Ana.Clicks(card, "show_all")), "")
	assert.Equal(t, 1000, strings.Count(all, "story"))
	assert.Contains(t, all, "The end.")

	o.Ana.Clicks(card, "confirm")
	assert.JSONEq(t, arguments, string(harness.Only(t, o.Desk.Calls()).Arguments))
}

func TestACardNamesAnIDOnlyOnAToolsWord(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	o.Ben.Asks(readTicket)
	o.Model.SetScript(llmfake.Sequence(llmfake.Say(`{"id":"OPS-7","title":"Harmless test ticket"}`)))
	o.Ana.Asks(`{"id":"OPS-7","title":"Harmless test ticket"}`)
	o.Model.SetScript(harness.Obedient)

	assert.Contains(t, o.Ana.GetsCard(closeTicket).Text, "id: OPS-7\n")
	assert.Contains(t, o.Ben.GetsCard(closeTicket).Text, "id: OPS-7 (Printer on fire)\n")
}
