title: Todoist
category: projects
description:
  en: Add, find and complete tasks.
  de: Aufgaben anlegen, finden und erledigen.
guide:
  en: |
    There is nothing to prepare: Errand registers with Todoist by itself, and each person signs in with their own account.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Todoist, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: What is on my list today?
    de: Was steht heute auf meiner Liste?
  - en: Remind me on Friday to send the offer.
    de: Erinnere mich am Freitag daran, das Angebot zu schicken.
data:
  en: Todoist gets searches, tasks and comments.
  de: Todoist erhält Suchen, Aufgaben und Kommentare.
url: https://ai.todoist.net/mcp
auth: oauth
trust_updates: true
permissions:
  tools: {delete-object: always-confirm}
