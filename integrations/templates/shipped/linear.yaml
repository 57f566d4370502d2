title: Linear
category: projects
recommended: true
description:
  en: Find, create and update issues and projects.
  de: Vorgänge und Projekte finden, anlegen und ändern.
guide:
  en: |
    There is nothing to prepare: Errand registers with Linear by itself, and each person signs in with their own account.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Linear, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: What is assigned to me in this cycle?
    de: Was ist mir in diesem Zyklus zugewiesen?
  - en: File a bug for the broken export.
    de: Leg einen Fehler für den defekten Export an.
data:
  en: Linear gets searches, and the issues and comments that people write.
  de: Linear erhält Suchen sowie die Vorgänge und Kommentare, die Leute schreiben.
url: https://mcp.linear.app/mcp
auth: oauth
trust_updates: true
probe: list_teams
