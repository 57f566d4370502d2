package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestCommandsPassTheGateAndNeedNoModel(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{"with a model": nil, "without one": {harness.NoModel}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := harness.Start(t, settings...)

			assert.Contains(t, o.Ana.Asks("help").Text, "run TOOL key=value")
			listing := o.Ana.Asks("tools").Text
			assertContainsAll(t, listing, "run helpdesk_get_ticket", "Close ticket · Helpdesk · asks first")
			assert.NotContains(t, listing, "delete_ticket")
			assert.NotContains(t, o.Ana.Asks("tools comment").Text, "close_ticket")
			assert.Contains(t, o.Cleo.Asks("tools").Text, "You have no tools yet")

			assert.Contains(t, o.Ana.Asks("run helpdesk_delete_ticket id=OPS-7").Text, "is blocked")
			assert.Contains(t, o.Ana.Asks("run helpdesk_get_ticket").Text, "Give a value for “id”")
			assert.Contains(t, o.Ana.Asks(`run helpdesk_get_ticket id="OPS`).Text, "no closing quote")
			assert.Contains(t, o.Cleo.Asks("run helpdesk_get_ticket id=OPS-7").Text, "no tool called")
			card := o.Ana.Asks(`run helpdesk_close_ticket id=OPS-7 text="Put out."`)
			assert.Empty(t, o.Desk.Calls())

			assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, `close_ticket ran with {"id":"OPS-7","text":"Put out."}`)
			assert.Contains(t, o.Ana.Asks("run helpdesk_get_ticket id=OPS-7").Text, "Printer on fire")
			assert.Empty(t, o.Model.Requests())
		})
	}
}

func TestWithoutAModelAQuestionGetsTheBestTools(t *testing.T) {
	t.Parallel()
	o := harness.Start(t, harness.NoModel)

	assert.Regexp(t, `^These tools may help.*\n.*Close ticket`, o.Ana.Asks("please close the ticket").Text)
	assert.Contains(t, o.Ana.Asks("zebra").Text, "No tool matches")
	assert.Empty(t, o.Desk.Calls())
}

func TestMoreTurnsThePageOfALongResult(t *testing.T) {
	t.Parallel()
	o, odd := officeWith(t, mcpfake.Tool{Name: "dump", ReadOnly: true, Handler: mcpfake.Says(strings.Repeat("A line of the log.\n", 1500) + "The end.")})

	first := strings.Join(textsOf(o.Ana.Says("run odd_dump")), "")
	second := strings.Join(textsOf(o.Ana.Says("more")), "")

	assert.Contains(t, first, "page 1 of 2")
	assert.NotContains(t, first, "The end.")
	assert.Contains(t, second, "The end.")
	assert.Len(t, odd.Calls(), 1)
}
