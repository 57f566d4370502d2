title: Asana
category: projects
description:
  en: Find, create and update tasks and projects.
  de: Aufgaben und Projekte finden, anlegen und ändern.
guide:
  en: |
    1. In Asana's developer console, create an app of the type **MCP app**.
    2. Give it Errand's redirect address.
    3. Make it available to your workspace.
    4. Enter its client ID and secret in Errand.
  de: |
    1. Leg in Asanas Entwicklerkonsole eine App vom Typ **MCP app** an.
    2. Trag dort Errands Weiterleitungsadresse ein.
    3. Gib sie für deinen Arbeitsbereich frei.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: What is due this week?
    de: Was ist diese Woche fällig?
  - en: Add a task to the website project.
    de: Leg im Website-Projekt eine Aufgabe an.
data:
  en: Asana gets searches, tasks and comments, which a project’s guests can read too.
  de: Asana erhält Suchen, Aufgaben und Kommentare, die auch Gäste eines Projekts lesen können.
url: https://mcp.asana.com/v2/mcp
auth: {type: oauth, app: true}
trust_updates: true
