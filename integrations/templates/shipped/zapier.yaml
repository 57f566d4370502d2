title: Zapier
category: other
description:
  en: Run the actions of the apps that you have in Zapier.
  de: Die Aktionen der Apps ausführen, die du in Zapier hast.
guide:
  en: |
    There is nothing to prepare: Errand registers with Zapier by itself, and each person signs in with their own account.

    They pick the apps and actions at Zapier. As those can reach anything, each action asks first.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Zapier, und jede Person meldet sich mit ihrem eigenen Konto an.

    Apps und Aktionen wählt sie bei Zapier. Weil diese alles erreichen können, fragt jede Aktion zuerst.
examples:
  - en: Add this lead to our newsletter list.
    de: Trag diesen Lead in unsere Newsletter-Liste ein.
  - en: Text the courier our new address.
    de: Schick dem Kurier unsere neue Adresse per SMS.
data:
  en: Zapier gets the arguments of each call, and passes them to the app behind it.
  de: Zapier erhält die Argumente jedes Aufrufs und gibt sie an die App dahinter weiter.
url: https://mcp.zapier.com/api/v1/connect
auth: oauth
trust_updates: true
permissions: {actions: always-confirm}
