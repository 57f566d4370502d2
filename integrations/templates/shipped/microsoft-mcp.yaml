title: Microsoft’s MCP servers (preview)
category: office
description:
  en: Mail or calendar through Agent 365. The Microsoft 365 template does more.
  de: E-Mail oder Kalender über Agent 365. Die Vorlage Microsoft 365 kann mehr.
guide:
  en: |
    Your tenant must take part in the Agent 365 preview.

    1. In Microsoft Entra, add an app registration with a client secret.
    2. Give it Errand's redirect address, as **Web**.
    3. Add the Agent 365 permission of the server that you pick, and grant admin consent.
    4. Enter its client ID and secret in Errand.
  de: |
    Dein Mandant muss an der Vorschau von Agent 365 teilnehmen.

    1. Leg in Microsoft Entra eine App-Registrierung mit geheimem Clientschlüssel an.
    2. Trag dort Errands Weiterleitungsadresse als **Web** ein.
    3. Füge die Agent-365-Berechtigung des gewählten Servers hinzu und erteile die Admin-Zustimmung.
    4. Gib Client-ID und Geheimnis in Errand ein.
examples:
  - en: Show my unread mails.
    de: Zeig meine ungelesenen E-Mails.
  - en: What is on my calendar tomorrow?
    de: Was steht morgen in meinem Kalender?
data:
  en: Microsoft gets searches, mails and meetings. Mails and invitations go on to whoever they name.
  de: Microsoft erhält Suchen, E-Mails und Termine. E-Mails und Einladungen gehen weiter an alle, die darin stehen.
settings:
  - name: tenant
    label: {en: Directory (tenant) ID, de: Verzeichnis-ID (Mandant)}
  - name: server
    label: {en: Server, de: Server}
    default: mcp_MailTools
    choices: [mcp_MailTools, mcp_CalendarTools]
url: https://agent365.svc.cloud.microsoft/agents/tenants/{tenant}/servers/{server}
auth: {type: oauth, app: true, no_resource: true}
trust_updates: true
