title: Amplitude
category: data
description:
  en: Query charts, cohorts and experiments.
  de: Diagramme, Kohorten und Experimente abfragen.
guide:
  en: |
    Pick the server for the region of your data.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Wähle den Server für die Region deiner Daten.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: How did sign-ups do last week?
    de: Wie liefen die Registrierungen letzte Woche?
  - en: Where do people drop out of the checkout?
    de: Wo brechen Leute den Checkout ab?
data:
  en: Amplitude gets queries. Events can hold your users’ data.
  de: Amplitude erhält Abfragen. Ereignisse können Daten eurer Nutzer enthalten.
settings:
  - name: host
    label: {en: Server for your region, de: Server deiner Region}
    default: mcp.amplitude.com
    choices: [mcp.amplitude.com, mcp.eu.amplitude.com]
url: https://{host}/mcp
auth: oauth
trust_updates: true
