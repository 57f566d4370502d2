package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func TestOnlyAPilotsGroupsAndAdminsAreServed(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	card := o.Ben.GetsCard(closeTicket)
	o.Apply("people: [{email: ana@example.com, groups: [support, pilot]}]\nworkspace: {only_groups: [pilot]}")
	olga, newcomer := o.AddPerson(slackfake.User{Email: "olga@example.com"}), o.AddPerson(slackfake.User{Email: "new@example.com"})

	asked := len(o.Model.Requests())
	for _, outsider := range []*harness.Person{o.Ben, newcomer} {
		assert.Contains(t, outsider.Asks("hello").Text, "only to some groups")
	}
	o.Ben.Clicks(card, "confirm")
	o.Ben.IsToldPrivately("only to some groups")
	assert.Equal(t, 1, o.Try("", "call", "--as", "ben@example.com", "helpdesk_get_ticket", `{"id":"OPS-7"}`).Status)
	assert.Len(t, o.Model.Requests(), asked)
	assert.Empty(t, o.Desk.Calls())

	assert.Contains(t, o.Ana.Asks(readTicket).Text, "Printer on fire")
	assert.Equal(t, "You said: hello", olga.Asks("hello").Text)
	o.Apply("workspace: {only_groups: []}")
	assert.Contains(t, o.Ben.Asks(readTicket).Text, "Printer on fire")
}
