title: ServiceNow
category: operations
description:
  en: Look up and work on incidents and requests.
  de: Störungen und Anfragen nachschlagen und bearbeiten.
guide:
  en: |
    1. In the **MCP Server Console**, create a server or pick one, and note its name.
    2. Add an OAuth inbound integration for the authorization code grant.
    3. Give it Errand's redirect address.
    4. Enter its client ID and secret in Errand.
  de: |
    1. Leg in der **MCP Server Console** einen Server an oder wähle einen, und notiere seinen Namen.
    2. Füge eine eingehende OAuth-Integration für den Authorization Code Grant hinzu.
    3. Trag dort Errands Weiterleitungsadresse ein.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: What is the state of my laptop request?
    de: Wie ist der Stand meiner Laptop-Anfrage?
  - en: Summarise today’s open incidents.
    de: Fasse die heutigen offenen Störungen zusammen.
data:
  en: Your ServiceNow instance gets searches and changes. Whoever reported a case can read its comments.
  de: Eure ServiceNow-Instanz erhält Suchen und Änderungen. Wer einen Fall gemeldet hat, kann dessen Kommentare lesen.
settings:
  - name: instance
    label: {en: Instance, de: Instanz}
    help:
      en: What comes before .service-now.com.
      de: Was vor .service-now.com steht.
  - name: server
    label: {en: MCP server’s name, de: Name des MCP-Servers}
url: https://{instance}.service-now.com/sncapps/mcp-server/mcp/{server}
auth: {type: oauth, app: true}
trust_updates: true
