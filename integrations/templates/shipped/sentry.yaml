title: Sentry
category: development
description:
  en: Look into errors, traces and releases.
  de: Fehler, Traces und Releases untersuchen.
guide:
  en: |
    There is nothing to prepare: Errand registers with Sentry by itself.

    To limit it to one organization, add `/` and the organization's slug to the address afterwards.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Sentry.

    Um es auf eine Organisation zu beschränken, hänge danach `/` und ihr Kürzel an die Adresse an.
url: https://mcp.sentry.dev/mcp
trust_updates: true
auth: {type: oauth}
probe: {tool: whoami}
