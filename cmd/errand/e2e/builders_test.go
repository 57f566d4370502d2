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
