title: Datadog with keys
category: operations
description:
  en: The same, for a company account.
  de: Dasselbe, für ein Unternehmenskonto.
guide:
  en: |
    1. In Datadog's organization settings, create an API key.
    2. Create an application key with only the scopes to read.
    3. Connect an account with the API key as its key, and the other as `DD_APPLICATION_KEY`.
  de: |
    1. Erzeuge in Datadogs Organisationseinstellungen einen API Key.
    2. Erzeuge einen Application Key, der nur lesen darf.
    3. Verbinde ein Konto mit dem API Key als Schlüssel und dem anderen als `DD_APPLICATION_KEY`.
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
auth: {type: token, header: DD_API_KEY}
trust_updates: true
parameters:
  - {name: DD_APPLICATION_KEY, in: header, from: account, secret: true}
