title: Airtable
category: data
description:
  en: Read and update bases and records.
  de: Bases und Datensätze lesen und ändern.
guide:
  en: |
    There is nothing to prepare: Errand registers with Airtable by itself, and each person signs in with their own account.

    They pick the bases as they sign in.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Airtable, und jede Person meldet sich mit ihrem eigenen Konto an.

    Die Bases wählt sie bei der Anmeldung.
examples:
  - en: Which suppliers have no contract on file?
    de: Für welche Lieferanten liegt kein Vertrag vor?
  - en: Add this candidate to the hiring base.
    de: Trag diese Bewerberin in die Recruiting-Base ein.
data:
  en: Airtable gets searches and records. A change can start an automation.
  de: Airtable erhält Suchen und Datensätze. Eine Änderung kann eine Automatisierung starten.
url: https://mcp.airtable.com/mcp
auth: oauth
trust_updates: true
