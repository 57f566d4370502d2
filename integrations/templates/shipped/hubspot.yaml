title: HubSpot
category: customers
description:
  en: Look up contacts, companies and deals.
  de: Kontakte, Unternehmen und Deals nachschlagen.
guide:
  en: |
    HubSpot needs an app of your own.

    1. In HubSpot's developer settings, create an MCP connector.
    2. Give it the redirect address that Errand shows on the sign-in step.
    3. Enter its client ID and secret there.
  de: |
    HubSpot braucht eine eigene App.

    1. Lege in HubSpots Entwicklereinstellungen einen MCP-Connector an.
    2. Trag dort die Weiterleitungsadresse ein, die Errand im Schritt Anmeldung zeigt.
    3. Gib in diesem Schritt Client-ID und Geheimnis ein.
url: https://mcp.hubspot.com
trust_updates: true
auth: {type: oauth}
