title: GitHub
category: development
recommended: true
description:
  en: Work with repositories, issues and pull requests.
  de: Mit Repositorys, Issues und Pull Requests arbeiten.
guide:
  en: |
    Each person connects with a personal access token, so there is nothing to register.

    1. In GitHub, open **Settings → Developer settings → Personal access tokens**.
    2. Create a token for the repositories that Errand should reach.
    3. Enter it in Errand as the key.

    This does not work with GitHub Enterprise Server.
  de: |
    Jede Person verbindet sich mit einem Personal Access Token, du musst also nichts registrieren.

    1. Öffne in GitHub **Settings → Developer settings → Personal access tokens**.
    2. Erzeuge ein Token für die Repositorys, die Errand erreichen soll.
    3. Gib es in Errand als Schlüssel ein.

    Mit GitHub Enterprise Server geht das nicht.
url: https://api.githubcopilot.com/mcp/
trust_updates: true
auth: {type: token}
permissions:
  tools: {merge_pull_request: always-confirm, delete_file: always-confirm}
probe: {tool: get_me}
