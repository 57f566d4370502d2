title: Databricks functions
category: data
description:
  en: Call the functions of a Unity Catalog schema.
  de: Die Funktionen eines Unity-Catalog-Schemas aufrufen.
guide:
  en: |
    1. Grant people `EXECUTE` on the functions that they may call.
    2. Each person creates an access token under **Settings → Developer**, and enters it in Errand as the key.
  de: |
    1. Erteile den Leuten `EXECUTE` für die Funktionen, die sie aufrufen dürfen.
    2. Jede Person erzeugt unter **Einstellungen → Entwickler** ein Zugriffstoken und gibt es in Errand als Schlüssel ein.
examples:
  - en: Look up the stock of this article.
    de: Schlag den Bestand dieses Artikels nach.
  - en: Work out this customer’s credit limit.
    de: Berechne das Kreditlimit dieses Kunden.
data:
  en: Your Databricks workspace gets the functions’ arguments.
  de: Euer Databricks-Workspace erhält die Argumente der Funktionen.
settings:
  - name: workspace
    label: {en: Your workspace’s host, de: Host deines Workspace}
    help:
      en: As in the browser’s address bar.
      de: Wie in der Adresszeile des Browsers.
  - name: catalog
    label: {en: Catalog, de: Katalog}
  - name: schema
    label: {en: Schema, de: Schema}
url: https://{workspace}/api/2.0/mcp/functions/{catalog}/{schema}
auth: token
trust_updates: true
