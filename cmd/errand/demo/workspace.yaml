workspace:
  name: Demo company
  instructions: This is a demo with sample data.

people:
  - {email: ana@example.com, name: Ana, role: admin, groups: [support]}
  - {email: ben@example.com, name: Ben, language: de, timezone: Europe/Berlin, groups: [support]}

integrations:
  - name: helpdesk
    title: Helpdesk
    url: http://ADDRESS/mcp
    notes: Use it for customer tickets.
    auth: {type: token}
    share: [everyone]
    permissions:
      tools: {delete_ticket: deny}
    effects:
      close_ticket:
        before: {tool: get_ticket, arguments: {id: "{args.id}"}, show: [subject, customer]}
        after: {status: closed}
        undo: {tool: reopen_ticket, arguments: {id: "{args.id}"}}
      add_comment:
        before: {tool: get_ticket, arguments: {id: "{args.id}"}, show: [subject, customer]}
    accounts:
      - {owner: ana@example.com, secret: demo-key-ana}
      - {owner: ben@example.com, secret: demo-key-ben}
      - {owner: company, name: Front desk, secret: demo-key-frontdesk, share: [everyone]}

  - name: calendar
    title: Calendar
    url: http://ADDRESS/calendar/mcp
    auth: {type: oauth}
    share: [everyone]
    assign: [group:support]
    assign_note: Connect your calendar, so that Errand can find time for customer calls.
