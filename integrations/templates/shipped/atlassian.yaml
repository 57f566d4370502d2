title: Jira and Confluence
category: projects
recommended: true
description:
  en: Work with Jira issues and Confluence pages in Atlassian’s cloud.
  de: Mit Jira-Vorgängen und Confluence-Seiten in Atlassians Cloud arbeiten.
guide:
  en: |
    1. In Atlassian Administration, open the **Rovo MCP server** settings, and allow Errand's domain.
    2. Have a site admin be the first to connect, which installs it for the site.

    Errand then registers by itself, and each person signs in with their own account.
  de: |
    1. Öffne in der Atlassian-Administration die Einstellungen des **Rovo MCP-Servers** und erlaube Errands Domain.
    2. Lass zuerst einen Site-Admin verbinden. Das installiert es für die Site.

    Errand registriert sich dann selbst, und jede Person meldet sich mit ihrem eigenen Konto an.
examples:
  - en: Which of my Jira issues are overdue?
    de: Welche meiner Jira-Vorgänge sind überfällig?
  - en: Find the onboarding checklist in Confluence.
    de: Finde die Onboarding-Checkliste in Confluence.
data:
  en: Atlassian gets searches, issues, comments and pages. Customers can read comments on their service requests.
  de: Atlassian erhält Suchen, Vorgänge, Kommentare und Seiten. Kunden können Kommentare zu ihren Serviceanfragen lesen.
url: https://mcp.atlassian.com/v2/mcp?tools=all
auth: oauth
trust_updates: true
reaches_outsiders: {addCommentToJiraIssue: true}
