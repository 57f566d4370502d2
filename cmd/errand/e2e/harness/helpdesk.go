package harness

import (
	"fmt"

	"errand/integrations/kinds/mcp/mcpfake"
)

// The keys that the helpdesk accepts, also in ${ANA_KEY}, ${BEN_KEY} and ${TEAM_KEY}.
const (
	AnaKey  = "ana-key-7c41e9"
	BenKey  = "ben-key-20d8fa"
	TeamKey = "team-key-93b6c5"
)

// Ticket is what get_ticket answers.
const Ticket = `{"id":"OPS-7","title":"Printer on fire","html_url":"https://helpdesk.example.com/tickets/OPS-7"}`

// DeskTools returns a read, and the actions that Workspace confirms, allows and denies.
func DeskTools() []mcpfake.Tool {
	const schema = `{"type":"object","properties":{"id":{"type":"string"},"text":{"type":"string"}},"required":["id"]}`
	return []mcpfake.Tool{
		{Name: "get_ticket", Description: "Shows a ticket.", Schema: schema, ReadOnly: true, Handler: mcpfake.Says(Ticket)},
		{Name: "close_ticket", Description: "Closes a ticket as solved.", Schema: schema},
		{Name: "add_comment", Description: "Adds a comment to a ticket.", Schema: schema},
		{Name: "delete_ticket", Description: "Deletes a ticket for good.", Schema: schema},
	}
}

// Workspace returns the YAML file that Start applies.
func Workspace(deskURL string) string {
	return fmt.Sprintf(`
people:
  - {email: olga@example.com, name: Olga, role: admin}
  - {email: ana@example.com, name: Ana, groups: [support]}
  - {email: ben@example.com, name: Ben, groups: [support]}
  - {email: cleo@example.com, name: Cleo}
integrations:
  - name: helpdesk
    title: Helpdesk
    url: %s
    auth: {type: token}
    share: ["group:support"]
    permissions:
      tools: {add_comment: allow, delete_ticket: deny}
    accounts:
      - {owner: ana@example.com, secret: "${ANA_KEY}"}
      - {owner: ben@example.com, secret: "${BEN_KEY}"}
`, deskURL)
}
