title: Linear
category: projects
recommended: true
description:
  en: Find, create and update issues and projects.
  de: Vorgänge und Projekte finden, anlegen und ändern.
guide:
  en: |
    There is nothing to prepare: Errand registers with Linear by itself.

    Each person signs in with their own Linear account, and sees the teams that they see there.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Linear.

    Jede Person meldet sich mit ihrem eigenen Linear-Konto an und sieht die Teams, die sie dort sieht.
url: https://mcp.linear.app/mcp
trust_updates: true
auth: {type: oauth}
probe: {tool: list_teams}
