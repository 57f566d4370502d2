package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/llm/llmfake"
	"errand/cmd/errand/e2e/harness"
)

func TestAskReadConfirmAfterARestartAndRunOnce(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Open()

		answer := o.Ana.Asks(readTicket)
		assert.Contains(t, answer.Text, "Printer on fire")
		assert.Contains(t, answer.Text, "Consulted: Helpdesk")
		assert.Contains(t, answer.Links, "https://helpdesk.example.com/tickets/OPS-7")
		assert.Equal(t, harness.AnaKey, harness.Only(t, o.Desk.Calls()).Token)

		card := o.Ana.GetsCard(`use helpdesk_close_ticket {"id":"OPS-7","text":"Put out."}`)
		for _, shown := range []string{"Close ticket", "Integration: Helpdesk", "Account: Your own (ana@example.com)", "id: OPS-7 (Printer on fire)", "text: Put out."} {
			assert.Contains(t, card.Text, shown)
		}

		o.Restart()
		o.Ben.Asks("hello")
		assert.Empty(t, o.Ben.Clicks(card, "confirm"))
		o.Ben.IsToldPrivately("Only Ana can decide")
		require.Len(t, o.Desk.Calls(), 1, "nothing runs before Ana confirms")

		assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "Outcome done: close_ticket ran")
		assert.Empty(t, o.Ana.Clicks(card, "confirm"))
		o.Ana.IsToldPrivately("already been decided")

		closed := harness.Only(t, o.Desk.Calls()[1:])
		assert.Equal(t, harness.AnaKey, closed.Token)
		assert.JSONEq(t, `{"id":"OPS-7","text":"Put out."}`, string(closed.Arguments))
		card = o.Now(card)
		assert.Contains(t, card.Text, "Done.")
		assert.Contains(t, card.Text, "Confirmed by Ana")
		assert.Empty(t, card.Buttons)

		var trail []string
		for _, r := range o.Audit() {
			if r.Tool != "" {
				trail = append(trail, fmt.Sprintf("%s %s by %s as %s: %s", r.Event, r.Tool, r.Person, r.Account, r.Outcome))
			}
		}
		assert.Equal(t, []string{
			"call.finished helpdesk_get_ticket by ana@example.com as ana@example.com: done",
			"call.requested helpdesk_close_ticket by ana@example.com as ana@example.com: waiting",
			"call.click_refused helpdesk_close_ticket by ben@example.com as : refused",
			"call.confirmed helpdesk_close_ticket by ana@example.com as ana@example.com: running",
			"call.started helpdesk_close_ticket by ana@example.com as ana@example.com: running",
			"call.finished helpdesk_close_ticket by ana@example.com as ana@example.com: done",
		}, trail)
	})
}

// The stand-in also refuses a signature that comes back changed or misplaced.
func TestEachModelAPIGetsItsSignatureBackAfterACardAndARestart(t *testing.T) {
	t.Parallel()
	for _, api := range llmfake.APIs {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			o := harness.New(t)
			o.Set(o.Model.Env(api)...)
			o.Model.SetScript(func(r llmfake.Request) llmfake.Reply {
				reply := harness.Obedient(r)
				if len(reply.Calls) > 0 {
					reply.Signature = "signed-" + reply.Calls[0].Name
				}
				return reply
			})
			o.Open()

			assert.Contains(t, o.Ana.Asks(readTicket).Text, "Printer on fire")
			card := o.Ana.GetsCard(closeTicket)
			o.Restart()

			assert.Contains(t, harness.Only(t, o.Ana.Clicks(card, "confirm")).Text, "Outcome done")
			assert.Equal(t, api, o.LastPrompt().API)
			assert.Subset(t, o.LastPrompt().Signatures, []string{"signed-helpdesk_get_ticket", "signed-helpdesk_close_ticket"})
			assert.Len(t, o.Desk.Calls(), 2)
		})
	}
}
