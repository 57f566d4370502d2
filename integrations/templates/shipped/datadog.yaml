title: Datadog
category: operations
description:
  en: Query logs, metrics, traces and monitors.
  de: Logs, Metriken, Traces und Monitore abfragen.
guide:
  en: |
    In Datadog's organization settings, add Errand's redirect address to **MCP OAuth Redirect URLs**. You find it below, under **Addresses**.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Trag in Datadogs Organisationseinstellungen Errands Weiterleitungsadresse unter **MCP OAuth Redirect URLs** ein. Du findest sie unten unter **Adressen**.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Which monitors are alerting?
    de: Welche Monitore schlagen gerade an?
  - en: Show the checkout errors of the last hour.
    de: Zeig die Checkout-Fehler der letzten Stunde.
data:
  en: Datadog gets queries. Logs and traces can hold your users’ data.
  de: Datadog erhält Abfragen. Logs und Traces können Daten eurer Nutzer enthalten.
settings:
  - name: site
    label: {en: Your Datadog site, de: Deine Datadog-Site}
    default: datadoghq.com
    choices: [datadoghq.com, us3.datadoghq.com, us5.datadoghq.com, datadoghq.eu, ap1.datadoghq.com, ap2.datadoghq.com]
url: https://mcp.{site}/v1/mcp
auth: oauth
trust_updates: true
