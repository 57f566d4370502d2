title: HubSpot
category: customers
description:
  en: Look up contacts, companies and deals.
  de: Kontakte, Unternehmen und Deals nachschlagen.
guide:
  en: |
    1. In HubSpot's developer settings, create an MCP connector. It takes no scopes.
    2. Give it Errand's redirect address.
    3. Enter its client ID and secret in Errand.
  de: |
    1. Leg in HubSpots Entwicklereinstellungen einen MCP-Connector an. Er braucht keine Scopes.
    2. Trag dort Errands Weiterleitungsadresse ein.
    3. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: Which deals close this month?
    de: Welche Deals schließen diesen Monat ab?
  - en: When did we last speak to this customer?
    de: Wann haben wir zuletzt mit diesem Kunden gesprochen?
data:
  en: HubSpot gets searches and changes to records, which hold customers’ personal data.
  de: HubSpot erhält Suchen und Änderungen an Datensätzen, die personenbezogene Daten von Kunden enthalten.
url: https://mcp.hubspot.com
auth: {type: oauth, app: true}
trust_updates: true
