title: GitLab
category: development
description:
  en: Work with issues, merge requests and pipelines.
  de: Mit Issues, Merge Requests und Pipelines arbeiten.
guide:
  en: |
    Check that GitLab's MCP server is switched on for your instance. It may need the Premium tier.

    Errand registers by itself, and each person signs in with their own GitLab account.
  de: |
    Prüfe, ob GitLabs MCP-Server für deine Instanz eingeschaltet ist. Dafür kann die Stufe Premium nötig sein.

    Errand registriert sich selbst, und jede Person meldet sich mit ihrem eigenen GitLab-Konto an.
settings:
  - name: host
    label: {en: Your GitLab's host, de: Host deines GitLab}
    default: gitlab.com
url: https://{host}/api/v4/mcp
trust_updates: true
auth: {type: oauth, scopes: [mcp]}
