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
  - name: mail
    label: {en: Gmail, de: Gmail}
    scopes:
      - https://www.googleapis.com/auth/gmail.readonly
      - https://www.googleapis.com/auth/gmail.compose
      - https://www.googleapis.com/auth/gmail.modify
  - name: calendar
    label: {en: Calendar, de: Kalender}
    scopes:
      - https://www.googleapis.com/auth/calendar.events.readonly
      - https://www.googleapis.com/auth/calendar.events
      - https://www.googleapis.com/auth/calendar.freebusy
  - name: files
    label: {en: "Drive, Docs and Sheets", de: "Drive, Docs und Tabellen"}
    scopes:
      - https://www.googleapis.com/auth/drive.readonly
      - https://www.googleapis.com/auth/drive.file
      - https://www.googleapis.com/auth/spreadsheets
  - name: contacts
    label: {en: Contacts and directory, de: Kontakte und Verzeichnis}
    scopes:
      - https://www.googleapis.com/auth/contacts.readonly
      - https://www.googleapis.com/auth/directory.readonly
  - name: tasks
    label: {en: Tasks, de: Aufgaben}
    scopes:
      - https://www.googleapis.com/auth/tasks.readonly
      - https://www.googleapis.com/auth/tasks
# A folder or a spreadsheet may be an outsider's, so what is written there counts as sent.
reaches_outsiders:
  mail_draft: false
  mail_delete_draft: false
  mail_move: false
  mail_move_back: false
  files_delete: false
  tasks_create: false
  tasks_update: false
  tasks_delete: false
effects:
  mail_send: mail
  mail_reply: mail
  mail_draft:
    view: mail
    undo: {tool: mail_delete_draft, arguments: {id: "{result.id}"}}
  mail_move:
    before: {tool: mail_read, arguments: {ids: "{args.ids}", only_subjects: true}, show: [subjects]}
    after: {}
    undo: {tool: mail_move_back, arguments: {reverse: "{result.reverse}"}}
  calendar_create:
    view: meeting
    undo: {tool: calendar_cancel, arguments: {id: "{result.id}"}}
  calendar_update:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, repeat, attendees]}
    undo:
      tool: calendar_update
      arguments:
        id: "{args.id}"
        subject: "{changed.subject}"
        start: "{changed.start}"
        end: "{changed.end}"
        attendees: "{changed.attendees}"
        location: "{changed.location}"
        body: "{changed.body}"
  calendar_respond:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, organizer]}
    after: {response: "{args.response}"}
    undo: {tool: calendar_respond, arguments: {id: "{args.id}", response: "{before.response}"}}
  calendar_cancel:
    view: meeting
    before: {tool: calendar_read, arguments: {id: "{args.id}"}, show: [subject, start, repeat, attendees]}
    after: {}
  files_upload:
    before: {tool: files_search, arguments: {folder: "{args.folder?}", limit: 1}, show: [folder, owner]}
    after: {}
    undo: {tool: files_delete, arguments: {id: "{result.id}"}}
  sheets_write:
    before: {tool: sheets_read, arguments: {id: "{args.id}", range: "{args.range}"}, show: [name, range]}
    after: {values: "{args.values}"}
    undo: {tool: sheets_write, arguments: {id: "{result.id}", range: "{result.range}", values: "{result.before}"}}
  sheets_append:
    before: {tool: sheets_read, arguments: {id: "{args.id}", range: A1}, show: [name]}
    after: {}
    undo: {tool: sheets_write, arguments: {id: "{result.id}", range: "{result.range}", values: "{result.before}"}}
  tasks_create:
    undo: {tool: tasks_delete, arguments: {id: "{result.id}", list: "{result.list}"}}
  tasks_update:
    before: {tool: tasks_read, arguments: {id: "{args.id}", list: "{args.list?}"}, show: [title, due]}
    undo:
      tool: tasks_update
      arguments: {id: "{args.id}", list: "{args.list?}", title: "{changed.title}", notes: "{changed.notes}", due: "{changed.due}", done: "{changed.done}"}
  tasks_delete:
    before: {tool: tasks_read, arguments: {id: "{args.id}", list: "{args.list?}"}, show: [title, due]}
    after: {}
