title: Notion
category: knowledge
recommended: true
description:
  en: Search, read and write pages and databases.
  de: Seiten und Datenbanken durchsuchen, lesen und schreiben.
guide:
  en: |
    There is nothing to prepare: Errand registers with Notion by itself.

    Each person signs in with their own Notion account, and picks the workspace there.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Notion.

    Jede Person meldet sich mit ihrem eigenen Notion-Konto an und wählt dort den Workspace.
url: https://mcp.notion.com/mcp
trust_updates: true
auth: {type: oauth}
