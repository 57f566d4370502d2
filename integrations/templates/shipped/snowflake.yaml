title: Snowflake
category: data
description:
  en: Use the tools of a Snowflake-managed MCP server.
  de: Die Werkzeuge eines von Snowflake verwalteten MCP-Servers nutzen.
guide:
  en: |
    1. Run `CREATE MCP SERVER` with the tools to offer, and grant `USAGE` on it.
    2. Create a security integration for a custom OAuth client, with Errand's redirect address.
    3. Get its client ID and secret from `SYSTEM$SHOW_OAUTH_CLIENT_SECRETS`, and enter them in Errand.

    A programmatic access token works too, as a key.
  de: |
    1. Führe `CREATE MCP SERVER` mit den gewünschten Werkzeugen aus und erteile `USAGE` darauf.
    2. Leg eine Security Integration für einen eigenen OAuth-Client an, mit Errands Weiterleitungsadresse.
    3. Hol Client-ID und Geheimnis mit `SYSTEM$SHOW_OAUTH_CLIENT_SECRETS` und gib sie in Errand ein.

    Ein Programmatic Access Token geht auch, als Schlüssel.
examples:
  - en: Who were our ten largest customers last year?
    de: Wer waren letztes Jahr unsere zehn größten Kunden?
  - en: Search the tickets for “late delivery”.
    de: Durchsuche die Tickets nach „verspätete Lieferung“.
data:
  en: Your Snowflake account gets the questions and queries.
  de: Euer Snowflake-Konto erhält die Fragen und Abfragen.
settings:
  - name: host
    label: {en: Your account’s host, de: Host deines Kontos}
    help:
      en: It ends in .snowflakecomputing.com. Write - for each _.
      de: Er endet auf .snowflakecomputing.com. Schreib - statt _.
  - name: database
    label: {en: Database, de: Datenbank}
  - name: schema
    label: {en: Schema, de: Schema}
  - name: server
    label: {en: MCP server’s name, de: Name des MCP-Servers}
url: https://{host}/api/v2/databases/{database}/schemas/{schema}/mcp-servers/{server}
auth: {type: oauth, app: true}
trust_updates: true
