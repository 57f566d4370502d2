title: Intercom
category: customers
description:
  en: Search conversations and contacts.
  de: Unterhaltungen und Kontakte durchsuchen.
guide:
  en: |
    Pick the server for the region of your workspace. Australian workspaces are not served.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Wähle den Server für die Region deines Workspace. Australische Workspaces werden nicht bedient.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: What did customers complain about this week?
    de: Worüber haben sich Kunden diese Woche beschwert?
  - en: Find the conversations about refunds.
    de: Finde die Unterhaltungen zu Erstattungen.
data:
  en: Intercom gets searches. Conversations hold customers’ own words and personal data.
  de: Intercom erhält Suchen. Unterhaltungen enthalten die eigenen Worte und personenbezogene Daten von Kunden.
settings:
  - name: host
    label: {en: Server for your region, de: Server deiner Region}
    default: mcp.intercom.com
    choices: [mcp.intercom.com, mcp.eu.intercom.com]
url: https://{host}/mcp
auth: oauth
trust_updates: true
