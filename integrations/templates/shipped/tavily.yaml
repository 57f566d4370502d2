title: Tavily
category: knowledge
description:
  en: Search the web, and read its pages.
  de: Das Web durchsuchen und seine Seiten lesen.
guide:
  en: |
    1. Create an API key in Tavily's dashboard.
    2. Connect it as a company account, and share that.
  de: |
    1. Erzeuge in Tavilys Dashboard einen API-Schlüssel.
    2. Verbinde ihn als Unternehmenskonto und gib dieses frei.
examples:
  - en: What is the news on the EU packaging rules?
    de: Was gibt es Neues zu den EU-Verpackungsregeln?
  - en: Summarise this page for me.
    de: Fasse mir diese Seite zusammen.
data:
  en: Tavily gets every search phrase and address. The model writes those, so they can hold words from the conversation.
  de: Tavily erhält jede Suchanfrage und Adresse. Das Modell schreibt sie, sie können also Worte aus dem Gespräch enthalten.
url: https://mcp.tavily.com/mcp/
auth: token
trust_updates: true
reaches_outsiders: {tavily_search: true, tavily_extract: true, tavily_crawl: true, tavily_map: true}
