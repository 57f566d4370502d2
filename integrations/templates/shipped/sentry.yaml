title: Sentry
category: development
description:
  en: Look into errors, traces and releases.
  de: Fehler, Traces und Releases untersuchen.
guide:
  en: |
    There is nothing to prepare: Errand registers with Sentry by itself, and each person signs in with their own account.

    To limit it to one organization, add `/` and the organization's slug to the address.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Sentry, und jede Person meldet sich mit ihrem eigenen Konto an.

    Um es auf eine Organisation zu beschränken, hänge `/` und ihr Kürzel an die Adresse an.
examples:
  - en: Which errors are new since the last release?
    de: Welche Fehler sind seit dem letzten Release neu?
  - en: Assign the checkout crash to me.
    de: Weise mir den Absturz im Checkout zu.
data:
  en: Sentry gets searches and changes to issues. Error reports can hold your users’ data.
  de: Sentry erhält Suchen und Änderungen an Fehlern. Fehlerberichte können Daten eurer Nutzer enthalten.
url: https://mcp.sentry.dev/mcp
auth: {type: oauth, prefix: Sentry-Bearer}
trust_updates: true
probe: whoami
