title: Stripe
category: customers
description:
  en: Look up payments, invoices and subscriptions.
  de: Zahlungen, Rechnungen und Abos nachschlagen.
guide:
  en: |
    There is nothing to prepare: Errand registers with Stripe by itself, and each person signs in with their own account.

    Its actions move money, so each one asks first. Consider approvers for refunds, on the Safeguards tab.
  de: |
    Du musst nichts vorbereiten: Errand registriert sich selbst bei Stripe, und jede Person meldet sich mit ihrem eigenen Konto an.

    Seine Aktionen bewegen Geld, deshalb fragt jede zuerst. Für Erstattungen kannst du im Reiter Schutzmaßnahmen eine Genehmigung verlangen.
examples:
  - en: Which invoices are overdue?
    de: Welche Rechnungen sind überfällig?
  - en: Refund this customer’s last payment.
    de: Erstatte die letzte Zahlung dieses Kunden.
data:
  en: Stripe gets searches and changes. Invoices, refunds and receipts go on to customers.
  de: Stripe erhält Suchen und Änderungen. Rechnungen, Erstattungen und Belege gehen weiter an Kunden.
url: https://mcp.stripe.com
auth: oauth
trust_updates: true
permissions: {actions: always-confirm}
reaches_outsiders: {create_refund: true, finalize_invoice: true, create_payment_link: true, update_dispute: true}
