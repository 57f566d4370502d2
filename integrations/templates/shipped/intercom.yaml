title: Intercom
category: customers
description:
  en: Search conversations and contacts.
  de: Unterhaltungen und Kontakte durchsuchen.
guide:
  en: |
    Pick the server for the region of your workspace. Australian workspaces are not served.

    Errand registers by itself, and each person signs in with their own Intercom account.
  de: |
    Wähle den Server für die Region deines Workspace. Australische Workspaces werden nicht bedient.

    Errand registriert sich selbst, und jede Person meldet sich mit ihrem eigenen Intercom-Konto an.
settings:
  - name: host
    label: {en: Server, de: Server}
    default: mcp.intercom.com
    choices: [mcp.intercom.com, mcp.eu.intercom.com]
url: https://{host}/mcp
trust_updates: true
auth: {type: oauth}
