title: Canva
category: knowledge
description:
  en: Find, create and export designs.
  de: Designs finden, erstellen und exportieren.
guide:
  en: |
    1. In Canva's developer portal, create an integration and turn on **Canva MCP** in it.
    2. Give it Errand's redirect address.
    3. Enter its client ID and secret in Errand.

    Canva gives up on a call after 60 seconds.
  de: |
    1. Leg in Canvas Entwicklerportal eine Integration an und schalte darin **Canva MCP** ein.
    2. Trag dort Errands Weiterleitungsadresse ein.
    3. Gib Client-ID und Geheimnis in Errand ein.

    Canva bricht einen Aufruf nach 60 Sekunden ab.
examples:
  - en: Find our latest pitch deck.
    de: Finde unser neuestes Pitch-Deck.
  - en: Export the trade fair poster as a PDF.
    de: Exportiere das Messeplakat als PDF.
data:
  en: Canva gets searches, and the briefs and pictures for new designs.
  de: Canva erhält Suchen sowie die Vorgaben und Bilder für neue Designs.
url: https://mcp.canva.com/mcp
auth: {type: oauth, app: true}
trust_updates: true
