title: Salesforce
category: customers
description:
  en: Query and update accounts, opportunities and cases.
  de: Accounts, Opportunitys und Kundenvorgänge abfragen und ändern.
guide:
  en: |
    1. In Setup, open **MCP Servers** and activate the one that you want.
    2. Create an **External Client App** with the scopes `mcp_api` and `refresh_token`.
    3. Give it Errand's redirect address.
    4. Enter its consumer key and secret in Errand, as the client ID and secret.
  de: |
    1. Öffne im Setup **MCP Servers** und aktiviere den gewünschten.
    2. Leg eine **External Client App** mit den Scopes `mcp_api` und `refresh_token` an.
    3. Trag dort Errands Weiterleitungsadresse ein.
    4. Gib Verbraucherschlüssel und -geheimnis in Errand als Client-ID und Geheimnis ein.
examples:
  - en: Show my open opportunities by size.
    de: Zeig meine offenen Opportunitys nach Größe.
  - en: Log today’s call on this account.
    de: Protokolliere den heutigen Anruf bei diesem Account.
data:
  en: Salesforce gets queries and changes to records. A change can start a flow that mails a customer.
  de: Salesforce erhält Abfragen und Änderungen an Datensätzen. Eine Änderung kann einen Flow starten, der Kunden anschreibt.
settings:
  - name: server
    label: {en: MCP server’s name, de: Name des MCP-Servers}
    default: sobject-all
url: https://api.salesforce.com/platform/mcp/v1/platform/{server}
auth: {type: oauth, app: true, scopes: [mcp_api, refresh_token]}
trust_updates: true
