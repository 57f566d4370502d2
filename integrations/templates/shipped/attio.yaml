title: Attio
category: customers
description:
  en: Find and update people, companies and deals.
  de: Personen, Unternehmen und Deals finden und ändern.
guide:
  en: |
    There is nothing to prepare: Errand registers with Attio by itself, and each person signs in with their own account.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Attio, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Which deals have been quiet for a month?
    de: Bei welchen Deals ist es seit einem Monat still?
  - en: Add a note to this company.
    de: Füge diesem Unternehmen eine Notiz hinzu.
data:
  en: Attio gets searches, notes and changes to records, which hold customers’ personal data.
  de: Attio erhält Suchen, Notizen und Änderungen an Datensätzen, die personenbezogene Daten von Kunden enthalten.
url: https://mcp.attio.com/mcp
auth: oauth
trust_updates: true
