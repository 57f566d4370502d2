title: Exa
category: knowledge
description:
  en: Search the web, with no account needed.
  de: Das Web durchsuchen, ohne Konto.
guide:
  en: |
    There is nothing to prepare. Without a key, Exa limits how often you can search.

    For more, create an API key at Exa. Then, on the General tab, switch the sign-in to a key.
  de: |
    Du musst nichts vorbereiten. Ohne Schlüssel begrenzt Exa, wie oft ihr suchen könnt.

    Für mehr erzeugst du bei Exa einen API-Schlüssel. Stell dann im Reiter Allgemein die Anmeldung auf einen Schlüssel um.
examples:
  - en: Who are our competitors in Austria?
    de: Wer sind unsere Wettbewerber in Österreich?
  - en: Find recent papers on battery recycling.
    de: Finde aktuelle Studien zum Batterierecycling.
data:
  en: Exa gets every search phrase and address. The model writes those, so they can hold words from the conversation.
  de: Exa erhält jede Suchanfrage und Adresse. Das Modell schreibt sie, sie können also Worte aus dem Gespräch enthalten.
url: https://mcp.exa.ai/mcp
auth: none
trust_updates: true
reaches_outsiders: {web_search_exa: true, web_fetch_exa: true}
