title: Grafana Cloud
category: operations
description:
  en: Query dashboards, metrics, logs and alerts.
  de: Dashboards, Metriken, Logs und Alarme abfragen.
guide:
  en: |
    1. Have an admin accept the terms of Grafana Assistant.
    2. Give people the role **Assistant Cloud MCP User**.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    1. Lass einen Admin die Bedingungen von Grafana Assistant annehmen.
    2. Gib den Leuten die Rolle **Assistant Cloud MCP User**.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Which alerts fired overnight?
    de: Welche Alarme gab es über Nacht?
  - en: How has the API’s latency changed this week?
    de: Wie hat sich die Latenz der API diese Woche entwickelt?
data:
  en: Grafana gets queries and changes to dashboards. Logs can hold your users’ data.
  de: Grafana erhält Abfragen und Änderungen an Dashboards. Logs können Daten eurer Nutzer enthalten.
url: https://mcp.grafana.com/mcp
auth: oauth
trust_updates: true
