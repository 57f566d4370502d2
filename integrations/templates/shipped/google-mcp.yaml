title: Google’s MCP servers (preview)
category: office
description:
  en: One Google service at a time, such as Chat. The Google Workspace template does more.
  de: Je ein Google-Dienst, etwa Chat. Die Vorlage Google Workspace kann mehr.
guide:
  en: |
    Your organization must take part in the Google Workspace Developer Preview.

    1. In a Google Cloud project, enable the service's API and its MCP API.
    2. Create an internal OAuth client of the type **Web application**.
    3. Give it Errand's redirect address.
    4. Enter its client ID and secret in Errand.
  de: |
    Deine Organisation muss an der Google Workspace Developer Preview teilnehmen.

    1. Aktiviere in einem Google-Cloud-Projekt die API des Dienstes und seine MCP-API.
    2. Leg einen internen OAuth-Client vom Typ **Webanwendung** an.
    3. Trag dort Errands Weiterleitungsadresse ein.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: What did the sales space discuss today?
    de: Was wurde heute im Gruppenbereich Vertrieb besprochen?
  - en: Find the slides from last week’s review.
    de: Finde die Folien vom Review letzter Woche.
data:
  en: Google gets searches and what people write. Messages and invitations go on to whoever they name.
  de: Google erhält Suchen und was Leute schreiben. Nachrichten und Einladungen gehen weiter an alle, die darin stehen.
settings:
  - name: service
    label: {en: Service, de: Dienst}
    default: chat
    choices: [chat, gmail, drive, calendar]
url: https://{service}mcp.googleapis.com/mcp/v1
auth: {type: oauth, app: true}
trust_updates: true
