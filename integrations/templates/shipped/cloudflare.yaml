title: Cloudflare
category: operations
description:
  en: Look at and change zones, DNS and Workers.
  de: Zonen, DNS und Workers ansehen und ändern.
guide:
  en: |
    There is nothing to prepare: Errand registers with Cloudflare by itself, and each person signs in with their own account.

    Its tool `execute` runs code that the model writes against Cloudflare's whole API, so it always asks first. Grant only the permissions that you need as you sign in.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Cloudflare, und jede Person meldet sich mit ihrem eigenen Konto an.

    Sein Werkzeug `execute` führt Code, den das Modell schreibt, gegen Cloudflares ganze API aus, und fragt deshalb immer zuerst. Erteile bei der Anmeldung nur die nötigen Berechtigungen.
examples:
  - en: List the DNS records of our main zone.
    de: Liste die DNS-Einträge unserer Hauptzone auf.
  - en: How much traffic was blocked yesterday?
    de: Wie viel Verkehr wurde gestern blockiert?
data:
  en: Cloudflare gets the code that the model writes. What that changes, such as DNS records, is public.
  de: Cloudflare erhält den Code, den das Modell schreibt. Was dieser ändert, etwa DNS-Einträge, ist öffentlich.
url: https://mcp.cloudflare.com/mcp
auth: oauth
trust_updates: true
permissions: {actions: always-confirm}
treat_as: {execute: action}
reaches_outsiders: {execute: true}
