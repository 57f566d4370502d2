title: Neon
category: data
description:
  en: Query your Postgres projects, read-only.
  de: Eure Postgres-Projekte abfragen, nur lesend.
guide:
  en: |
    There is nothing to prepare: Errand registers with Neon by itself, and each person signs in with their own account.

    The address asks for read-only access. Take that part out to allow changes.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Neon, und jede Person meldet sich mit ihrem eigenen Konto an.

    Die Adresse verlangt reinen Lesezugriff. Entferne diesen Teil, um Änderungen zu erlauben.
examples:
  - en: Describe the orders table.
    de: Beschreibe die Tabelle orders.
  - en: Which queries are slowest?
    de: Welche Abfragen sind am langsamsten?
data:
  en: Neon gets SQL that the model writes. Rows can hold your users’ data.
  de: Neon erhält SQL, das das Modell schreibt. Zeilen können Daten eurer Nutzer enthalten.
url: https://mcp.neon.tech/mcp?readonly=true
auth: oauth
trust_updates: true
permissions: {actions: always-confirm}
locks: [get_connection_string]
