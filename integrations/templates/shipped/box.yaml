title: Box
category: knowledge
description:
  en: Search, read and organise files.
  de: Dateien suchen, lesen und ordnen.
guide:
  en: |
    1. In the Box Admin Console, open **Integrations** and find the Box MCP server.
    2. Add **Integration Credentials**, with the scope **Content Actions**.
    3. Give them Errand's redirect address.
    4. Enter their client ID and secret in Errand.
  de: |
    1. Öffne in der Box Admin-Konsole **Integrationen** und such den Box-MCP-Server.
    2. Füge **Integration Credentials** mit dem Bereich **Content Actions** hinzu.
    3. Trag dort Errands Weiterleitungsadresse ein.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: Find the signed contract with our landlord.
    de: Finde den unterschriebenen Vertrag mit unserem Vermieter.
  - en: What changed in the tender folder?
    de: Was hat sich im Ausschreibungsordner geändert?
data:
  en: Box gets searches, questions about files, and uploads, which a folder’s collaborators can read.
  de: Box erhält Suchen, Fragen zu Dateien und Uploads, die Mitwirkende eines Ordners lesen können.
url: https://mcp.box.com
auth: {type: oauth, app: true}
trust_updates: true
