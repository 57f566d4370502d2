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

    To have people sign in instead, create a GitHub App and switch the sign-in to OAuth. On GHE.com, the address is `https://copilot-api.NAME.ghe.com/mcp`. GitHub Enterprise Server is not served.
  de: |
    Jede Person verbindet sich mit einem Personal Access Token, du musst also nichts registrieren.

    1. Öffne in GitHub **Settings → Developer settings → Personal access tokens**.
    2. Erzeuge ein Token für die Repositorys, die Errand erreichen soll.
    3. Gib es in Errand als Schlüssel ein.

    Sollen sich die Leute stattdessen anmelden, leg eine GitHub App an und stell die Anmeldung auf OAuth um. Auf GHE.com lautet die Adresse `https://copilot-api.NAME.ghe.com/mcp`. GitHub Enterprise Server wird nicht bedient.
examples:
  - en: Which pull requests wait for my review?
    de: Welche Pull Requests warten auf mein Review?
  - en: Why did the last build fail?
    de: Warum ist der letzte Build fehlgeschlagen?
data:
  en: GitHub gets searches, code, issues and comments. In a public repository, anyone can read them.
  de: GitHub erhält Suchen, Code, Issues und Kommentare. In einem öffentlichen Repository können alle sie lesen.
url: https://api.githubcopilot.com/mcp/
auth: token
trust_updates: true
permissions:
  tools: {merge_pull_request: always-confirm, delete_file: always-confirm}
reaches_outsiders: {add_issue_comment: true, create_pull_request: true, create_or_update_file: true, push_files: true}
probe: get_me
