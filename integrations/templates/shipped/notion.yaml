title: Notion
category: knowledge
recommended: true
description:
  en: Search, read and write pages and databases.
  de: Seiten und Datenbanken durchsuchen, lesen und schreiben.
guide:
  en: |
    There is nothing to prepare: Errand registers with Notion by itself, and each person signs in with their own account.

    They pick the workspace as they sign in.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Notion, und jede Person meldet sich mit ihrem eigenen Konto an.

    Den Workspace wählt sie bei der Anmeldung.
examples:
  - en: What does the handbook say about parental leave?
    de: Was sagt das Handbuch zur Elternzeit?
  - en: Turn these notes into a page.
    de: Mach aus diesen Notizen eine Seite.
data:
  en: Notion gets searches, pages and comments. A published page can be read by anyone.
  de: Notion erhält Suchen, Seiten und Kommentare. Eine veröffentlichte Seite können alle lesen.
url: https://mcp.notion.com/mcp
auth: oauth
trust_updates: true
