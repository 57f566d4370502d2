title: Databricks Genie
category: data
description:
  en: Ask a Genie space about your data.
  de: Einen Genie-Space zu euren Daten befragen.
guide:
  en: |
    1. Open the Genie space, and copy its ID from the address bar.
    2. Each person creates an access token under **Settings → Developer**, and enters it in Errand as the key.
  de: |
    1. Öffne den Genie-Space und kopiere seine ID aus der Adresszeile.
    2. Jede Person erzeugt unter **Einstellungen → Entwickler** ein Zugriffstoken und gibt es in Errand als Schlüssel ein.
examples:
  - en: What was revenue by region last quarter?
    de: Wie hoch war der Umsatz je Region im letzten Quartal?
  - en: Which products are returned most?
    de: Welche Produkte werden am häufigsten zurückgegeben?
data:
  en: Your Databricks workspace gets the questions.
  de: Euer Databricks-Workspace erhält die Fragen.
settings:
  - name: workspace
    label: {en: Your workspace’s host, de: Host deines Workspace}
    help:
      en: As in the browser’s address bar.
      de: Wie in der Adresszeile des Browsers.
  - name: space
    label: {en: Genie space’s ID, de: ID des Genie-Space}
url: https://{workspace}/api/2.0/mcp/genie/{space}
auth: token
trust_updates: true
