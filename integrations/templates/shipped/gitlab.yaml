title: GitLab
category: development
description:
  en: Work with issues, merge requests and pipelines.
  de: Mit Issues, Merge Requests und Pipelines arbeiten.
guide:
  en: |
    Check that GitLab's MCP server is switched on for your instance. It may need the Premium tier.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    Prüfe, ob GitLabs MCP-Server für deine Instanz eingeschaltet ist. Dafür kann die Stufe Premium nötig sein.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Summarise merge request 412.
    de: Fasse Merge Request 412 zusammen.
  - en: Open an issue for the flaky pipeline.
    de: Eröffne ein Issue für die unzuverlässige Pipeline.
data:
  en: GitLab gets searches, issues and merge requests. In a public project, anyone can read them.
  de: GitLab erhält Suchen, Issues und Merge Requests. In einem öffentlichen Projekt können alle sie lesen.
settings:
  - name: host
    label: {en: Your GitLab's host, de: Host deines GitLab}
    default: gitlab.com
url: https://{host}/api/v4/mcp
auth: {type: oauth, scopes: [mcp]}
trust_updates: true
reaches_outsiders: {create_issue: true, create_merge_request: true}
