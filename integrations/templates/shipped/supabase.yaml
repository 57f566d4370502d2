title: Supabase
category: data
description:
  en: Query one project’s database, read-only.
  de: Die Datenbank eines Projekts abfragen, nur lesend.
guide:
  en: |
    Copy the project's ID from its settings. The address asks for read-only access. Take that part out to allow changes.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Kopiere die ID des Projekts aus seinen Einstellungen. Die Adresse verlangt reinen Lesezugriff. Entferne diesen Teil, um Änderungen zu erlauben.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: How many people signed up today?
    de: Wie viele Leute haben sich heute registriert?
  - en: Which tables have no row-level security?
    de: Welche Tabellen haben keine Row Level Security?
data:
  en: Supabase gets SQL that the model writes. Rows can hold your users’ data.
  de: Supabase erhält SQL, das das Modell schreibt. Zeilen können Daten eurer Nutzer enthalten.
settings:
  - name: project
    label: {en: Project ID, de: Projekt-ID}
url: https://mcp.supabase.com/mcp?project_ref={project}&read_only=true
auth: oauth
trust_updates: true
permissions: {actions: always-confirm}
