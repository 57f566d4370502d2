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
  - name: mail
    label: {en: Mail, de: E-Mail}
    scopes: [Mail.ReadWrite, Mail.Send, Mail.ReadWrite.Shared, Mail.Send.Shared]
  - name: calendar
    label: {en: Calendar, de: Kalender}
    scopes: [Calendars.ReadWrite]
  - name: files
    label: {en: OneDrive and SharePoint, de: OneDrive und SharePoint}
    scopes: [Files.ReadWrite.All, Sites.Read.All]
  - name: teams
    label: {en: Teams chats and channels, de: Teams-Chats und -Kanäle}
    scopes: [Chat.ReadWrite, Team.ReadBasic.All, Channel.ReadBasic.All, ChannelMessage.Read.All, ChannelMessage.Send, User.ReadBasic.All]
  - name: contacts
    label: {en: Contacts and colleagues, de: Kontakte und Verzeichnis}
    scopes: [Contacts.Read, User.ReadBasic.All]
  - name: tasks
    label: {en: Tasks in To Do, de: Aufgaben in To Do}
    scopes: [Tasks.ReadWrite]
# An upload is not among those that stay inside: its folder may be shared with guests.
reaches_outsiders: {mail_draft: false, mail_move: false, files_delete: false, tasks_create: false, tasks_update: false, tasks_delete: false}
effects:
  mail_send: {view: mail, fields: {from: mailbox}}
  mail_reply:
    view: mail
    fields: {from: mailbox}
    before: {tool: mail_read, arguments: {id: "{args.id}", mailbox: "{args.mailbox?}"}, show: [subject, from, date]}
    after: {}
  mail_draft:
    view: mail
    fields: {from: mailbox}
    undo: {tool: mail_move, arguments: {id: "{result.id}", mailbox: "{args.mailbox?}", folder: deleteditems}}
  mail_move:
    before: {tool: mail_read, arguments: {id: "{args.id}", mailbox: "{args.mailbox?}"}, show: [subject, from, date]}
    after: {}
    undo: {tool: mail_move, arguments: {id: "{result.id}", mailbox: "{args.mailbox?}", folder: "{result.previous_folder}"}}
  calendar_create:
    view: meeting
    undo: {tool: calendar_cancel, arguments: {id: "{result.id}"}}
  calendar_update:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, attendees]}
    undo:
      tool: calendar_update
      arguments:
        id: "{result.id}"
        subject: "{result.previous.subject?}"
        start: "{result.previous.start?}"
        end: "{result.previous.end?}"
        attendees: "{result.previous.attendees?}"
        location: "{result.previous.location?}"
        body: "{result.previous.body?}"
  calendar_respond:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, end, organizer]}
    undo: {tool: calendar_respond, arguments: {id: "{result.id}", response: "{result.previous_response}"}}
  calendar_cancel:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, end, attendees]}
    after: {}
  files_upload:
    before: {tool: files_browse, arguments: {id: "{args.folder?}", limit: 1}, show: [link]}
    after: {}
    undo: {tool: files_delete, arguments: {id: "{result.id}"}}
  files_delete:
    before: {tool: files_browse, arguments: {id: "{args.id}", limit: 1}, show: [name, modified, by, link]}
    after: {}
  teams_send: mail
  teams_post:
    view: mail
    fields: {to: members}
    before: {tool: teams_read, arguments: {conversation: "{args.conversation}", limit: 1}, show: [name, members]}
    after: {}
  tasks_create:
    undo: {tool: tasks_delete, arguments: {id: "{result.id}", list: "{result.list}"}}
  tasks_update:
    before: {tool: tasks_read, arguments: {id: "{args.id}", list: "{args.list?}"}, show: [title]}
    undo:
      tool: tasks_update
      arguments:
        id: "{result.id}"
        list: "{result.list}"
        title: "{result.previous.title?}"
        due: "{result.previous.due?}"
        important: "{result.previous.important?}"
        done: "{result.previous.done?}"
        notes: "{result.previous.notes?}"
  tasks_delete:
    before: {tool: tasks_read, arguments: {id: "{args.id}", list: "{args.list?}"}, show: [title, due]}
    after: {}
