title: monday.com
category: projects
description:
  en: Read and update boards and items.
  de: Boards und Elemente lesen und ändern.
guide:
  en: |
    Have an admin install the **monday MCP** app from the monday marketplace.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Lass einen Admin die App **monday MCP** aus dem monday-Marktplatz installieren.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Which items on the launch board are stuck?
    de: Welche Elemente auf dem Launch-Board hängen fest?
  - en: Mark the venue booking as done.
    de: Markiere die Raumbuchung als erledigt.
data:
  en: monday.com gets searches, items and updates, which a board’s guests can read too.
  de: monday.com erhält Suchen, Elemente und Updates, die auch Gäste eines Boards lesen können.
url: https://mcp.monday.com/mcp
auth: oauth
trust_updates: true
permissions:
  tools: {all_monday_api: always-confirm}
treat_as: {all_monday_api: action}
