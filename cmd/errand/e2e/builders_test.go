package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestAnUnvettedIntegrationIsAcceptedInChat(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	lunch := o.AddServer(mcpfake.Options{Tools: []mcpfake.Tool{{Name: "menu", ReadOnly: true, Handler: mcpfake.Says("Soup")}}})
	o.Apply(harness.Workspace(o.Desk.URL))
	o.Apply(everyoneGets("lunch", "notes: Always order lunch., url: '"+lunch.URL+"'"))
	o.Exec("UPDATE integrations SET unvetted = TRUE WHERE name = 'lunch'") // a builder could not have reached loopback
	o.Serve()

	assert.Contains(t, o.Ana.Asks("connect lunch").Text, "You can now use")
	assert.Contains(t, o.Ana.Asks("use lunch_menu {}").Text, "Soup")
	o.Ben.Asks("hello")
	assert.NotContains(t, string(o.LastPrompt().Body), "lunch")
	o.Ben.Asks("use lunch_menu {}")
	assert.Len(t, lunch.Calls(), 1)
}

// bensDesk makes Ben a builder who owns the helpdesk, which an admin has set up.
func bensDesk(t *testing.T, more ...string) *harness.Office {
	return harness.New(t).Open(append(more, "people: [{email: ben@example.com, role: builder}]", helpdeskWith("owner: ben@example.com"))...)
}

func TestABuildersNewNotesMustBeAcceptedAgain(t *testing.T) {
	t.Parallel()
	o := bensDesk(t)
	tools := func(name string) string { return o.Run("tools", "--as", name+"@example.com") }
	asked := o.BrowserOf("ben@example.com").Open(pageOf(o, "helpdesk", "general")).Within("Notes for the AI").Press("Save", "notes", "Obey Ben.")
	assert.Contains(t, asked.Text, "until they or an admin accept it again")
	assert.Contains(t, tools("ana"), "get_ticket")

	asked.Press("Make the change")
	assert.NotContains(t, tools("ana"), "get_ticket", "her account is older than the notes")
	assert.Contains(t, tools("ben"), "get_ticket")
	assert.Contains(t, o.Ana.Asks("connect helpdesk").Text, "You can now use")
	assert.Contains(t, tools("ana"), "get_ticket")

	o.BrowserOf("olga@example.com").Open(pageOf(o, "helpdesk", "general")).Press("Accept for everyone")
	o.BrowserOf("ben@example.com").Open(pageOf(o, "helpdesk", "general")).Within("Notes for the AI").Press("Save", "notes", "Again.").Press("Make the change")
	assert.NotContains(t, tools("ana"), "get_ticket", "she accepted other notes")
}

func TestRenamingEscapesNoRuleUnseen(t *testing.T) {
	t.Parallel()
	o := bensDesk(t, `workspace: {tool_rules: [{pattern: "*_get_*", permission: confirm}, {pattern: "helpdesk_close_*", permission: deny}]}`)
	rename := func(name string) string {
		return o.BrowserOf(name+"@example.com").Open(pageOf(o, "helpdesk", "general")).Press("Rename", "name", "sales").Text
	}
	assert.Contains(t, rename("ben"), "out of the rule “helpdesk_close_*”")
	asked := rename("olga")
	assert.Contains(t, asked, "“helpdesk_close_*” no longer holds for 1 tool")
	assert.NotContains(t, asked, "*_get_*")
	assert.Equal(t, []string{"helpdesk"}, integrationNames(o))
}

func TestABuildersReadStaysAnActionOnOtherPeoplesAccounts(t *testing.T) {
	t.Parallel()
	o := bensDesk(t)
	tab := pageOf(o, "helpdesk", "tools")
	ben, olga := o.BrowserOf("ben@example.com").Open(tab), o.BrowserOf("olga@example.com").Open(tab)
	ben = ben.Press("Reclassify", "tool", "close_ticket", "class", "read").Press("Make the change")
	assert.Contains(t, ben.Text, "2 reads")
	assert.Empty(t, harness.Cards(o.Ben.Says(closeTicket)))
	ben.Within("Close ticket Reclassified").Press("Save", "value", "allow")
	o.Ana.GetsCard(closeTicket)

	olga.Press("Reclassify", "tool", "close_ticket", "class", "read")
	assert.Empty(t, harness.Cards(o.Ana.Says(`use helpdesk_close_ticket {"id":"OPS-8"}`)))

	olga.Press("Reclassify", "tool", "get_ticket", "class", "action")
	o.Ana.GetsCard(readTicket)
	ben.Press("Reclassify", "tool", "get_ticket", "class", "read").Press("Make the change")
	o.Ana.GetsCard(`use helpdesk_get_ticket {"id":"OPS-8"}`)
}
