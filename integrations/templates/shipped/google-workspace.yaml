title: Google Workspace
kind: google
category: office
recommended: true
description:
  en: Gmail, Calendar, Drive, contacts and tasks.
  de: Gmail, Kalender, Drive, Kontakte und Aufgaben.
guide:
  en: |
    1. In the Google Cloud console, create a project in your organization.
    2. Under **APIs & Services**, enable those of your areas: Gmail, Calendar, Drive with Sheets, People and Tasks.
    3. Under **Google Auth Platform**, set the audience to **Internal**. Such an app needs no review by Google.
    4. Create a client of the type **Web application**, with Errand's redirect address. Google takes only HTTPS and a host name.
    5. Copy its client ID and secret.
  de: |
    1. Leg in der Google Cloud Console ein Projekt in deiner Organisation an.
    2. Aktiviere unter **APIs und Dienste** die deiner Bereiche: Gmail, Calendar, Drive mit Sheets, People und Tasks.
    3. Stell unter **Google Auth Platform** die Zielgruppe auf **Intern**. So eine App muss Google nicht prüfen.
    4. Leg einen Client vom Typ **Webanwendung** an, mit Errands Weiterleitungsadresse. Google nimmt nur HTTPS und einen Hostnamen.
    5. Kopiere Client-ID und Geheimnis.
examples:
  - en: Which mails still wait for my answer?
    de: Welche E-Mails warten noch auf meine Antwort?
  - en: Move my three o’clock meeting to tomorrow morning.
    de: Verschieb meinen Termin um drei auf morgen früh.
  - en: Add this quarter’s figures to the budget sheet.
    de: Trag die Zahlen dieses Quartals in die Budgettabelle ein.
data:
  en: Searches and changes go to your own Google Workspace. Mails and invitations go to whoever they name, also outside the company.
  de: Suchen und Änderungen gehen an euren eigenen Google Workspace. E-Mails und Einladungen gehen an alle, die darin stehen, auch außerhalb des Unternehmens.
url: https://www.googleapis.com
auth:
  type: oauth
  app: true
  authorize_url: https://accounts.google.com/o/oauth2/v2/auth
  token_url: https://oauth2.googleapis.com/token
trust_updates: true
areas:
  - {name: mail, label: {en: Gmail, de: Gmail}, scopes: ["https://www.googleapis.com/auth/gmail.modify"]}
  - {name: calendar, label: {en: Calendar, de: Kalender}, scopes: ["https://www.googleapis.com/auth/calendar.events"]}
