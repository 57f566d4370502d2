title: Slack
category: office
description:
  en: Search messages and files, and post as yourself.
  de: Nachrichten und Dateien durchsuchen und im eigenen Namen schreiben.
guide:
  en: |
    This is apart from the bot that people talk to, and needs an app of its own.

    1. At api.slack.com/apps, create an internal app and switch on its MCP server.
    2. Under **OAuth & Permissions**, add Errand's redirect address.
    3. Add these user token scopes: `search:read.public`, `.private`, `.im`, `.mpim`, `.files` and `.users`; `channels:history`, `groups:history`, `im:history`, `mpim:history`; `chat:write` and `users:read`.
    4. Enter its client ID and secret in Errand.
  de: |
    Das ist unabhängig vom Bot, mit dem die Leute sprechen, und braucht eine eigene App.

    1. Leg unter api.slack.com/apps eine interne App an und schalte ihren MCP-Server ein.
    2. Trag unter **OAuth & Permissions** Errands Weiterleitungsadresse ein.
    3. Füge diese User Token Scopes hinzu: `search:read.public`, `.private`, `.im`, `.mpim`, `.files` und `.users`; `channels:history`, `groups:history`, `im:history`, `mpim:history`; `chat:write` und `users:read`.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: What did we decide about the price list?
    de: Was haben wir zur Preisliste entschieden?
  - en: Catch me up on the launch channel.
    de: Bring mich im Launch-Kanal auf den neuesten Stand.
data:
  en: Slack gets searches and messages. A shared channel has readers from other companies.
  de: Slack erhält Suchen und Nachrichten. In geteilten Kanälen lesen andere Unternehmen mit.
url: https://mcp.slack.com/mcp
auth:
  type: oauth
  app: true
  scopes: ["search:read.public", "search:read.private", "search:read.im", "search:read.mpim", "search:read.files", "search:read.users",
    "channels:history", "groups:history", "im:history", "mpim:history", "chat:write", "users:read"]
trust_updates: true
reaches_outsiders: {slack_send_message: true, slack_schedule_message: true}
