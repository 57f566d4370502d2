title: PagerDuty
category: operations
description:
  en: See incidents and who is on call.
  de: Störungen sehen und wer Bereitschaft hat.
guide:
  en: |
    Each person connects with an API key of their own, so there is nothing to register.

    1. In PagerDuty, open **My Profile → User Settings**, and create an API user token.
    2. Enter it in Errand as the key.

    To have people sign in instead, register an app at PagerDuty and switch the sign-in to OAuth.
  de: |
    Jede Person verbindet sich mit einem eigenen API-Schlüssel, du musst also nichts registrieren.

    1. Öffne in PagerDuty **My Profile → User Settings** und erzeuge ein API User Token.
    2. Gib es in Errand als Schlüssel ein.

    Sollen sich die Leute stattdessen anmelden, registriere bei PagerDuty eine App und stell die Anmeldung auf OAuth um.
examples:
  - en: Who is on call tonight?
    de: Wer hat heute Nacht Bereitschaft?
  - en: Acknowledge the database incident.
    de: Bestätige die Datenbankstörung.
data:
  en: PagerDuty gets searches, incidents and notes. A new incident pages people.
  de: PagerDuty erhält Suchen, Störungen und Notizen. Eine neue Störung alarmiert Leute.
settings:
  - name: host
    label: {en: Server for your region, de: Server deiner Region}
    default: mcp.pagerduty.com
    choices: [mcp.pagerduty.com, mcp.eu.pagerduty.com]
url: https://{host}/mcp
auth: {type: token, prefix: Token token=}
trust_updates: true
permissions:
  tools: {create_incident: always-confirm}
probe: get_user_data
