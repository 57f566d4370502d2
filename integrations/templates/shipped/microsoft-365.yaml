title: Microsoft 365
kind: microsoft
category: office
recommended: true
description:
  en: Mail, calendar, files, Teams, contacts and tasks.
  de: E-Mail, Kalender, Dateien, Teams, Kontakte und Aufgaben.
guide:
  en: |
    1. In the Microsoft Entra admin center, open **App registrations** and add one, for your organization only.
    2. As its redirect URI, choose **Web** and enter Errand's redirect address.
    3. Under **Certificates & secrets**, add a client secret. Copy its **Value**, and note when it expires.
    4. From **Overview**, copy the directory (tenant) ID and the application (client) ID.

    You need not add any API permissions. Errand asks for those of your areas when a Microsoft admin consents.
  de: |
    1. Öffne im Microsoft Entra Admin Center **App-Registrierungen** und leg eine an, nur für deine Organisation.
    2. Wähle als Umleitungs-URI **Web** und trag Errands Weiterleitungsadresse ein.
    3. Leg unter **Zertifikate & Geheimnisse** einen geheimen Clientschlüssel an. Kopiere seinen **Wert** und notiere, wann er abläuft.
    4. Kopiere aus der **Übersicht** die Verzeichnis-ID (Mandant) und die Anwendungs-ID (Client).

    API-Berechtigungen musst du nicht hinzufügen. Errand fragt die deiner Bereiche an, wenn ein Microsoft-Admin zustimmt.
examples:
  - en: What came in from customers since yesterday?
    de: Was kam seit gestern von Kunden herein?
  - en: Find half an hour with Ben next week, and invite him.
    de: Finde nächste Woche eine halbe Stunde mit Ben und lade ihn ein.
  - en: Summarise the travel policy on SharePoint.
    de: Fasse die Reiserichtlinie aus SharePoint zusammen.
data:
  en: Searches and changes go to your own Microsoft 365 tenant. Mails, invitations and chat messages go to whoever they name, also outside the company.
  de: Suchen und Änderungen gehen an euren eigenen Microsoft-365-Mandanten. E-Mails, Einladungen und Chatnachrichten gehen an alle, die darin stehen, auch außerhalb des Unternehmens.
settings:
  - name: tenant
    label: {en: Directory (tenant) ID, de: Verzeichnis-ID (Mandant)}
url: https://graph.microsoft.com/v1.0
auth:
  type: oauth
  app: true
  authorize_url: https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize
  token_url: https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token
  scopes: [User.Read]
trust_updates: true
areas:
  - {name: mail, label: {en: Mail, de: E-Mail}, scopes: [Mail.ReadWrite, Mail.Send]}
  - {name: calendar, label: {en: Calendar, de: Kalender}, scopes: [Calendars.ReadWrite]}
