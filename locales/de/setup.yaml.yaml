setup.teams_app_id: "Hier gehört die ID mit 36 Zeichen hin. Kopiere die Microsoft-App-ID von der Seite „Konfiguration“ des Azure Bots."
setup.teams_tenant_id: "Hier gehört die ID mit 36 Zeichen hin, keine Domain. Kopiere die App-Mandanten-ID von der Seite „Konfiguration“ des Azure Bots."
setup.teams_secret: "Hier gehört der Wert des Clientschlüssels hin, nicht seine ID. Azure zeigt ihn nur einmal, erstelle also notfalls einen neuen."
setup.teams_other_tenant:
  one: "Eine Person ist mit dem Mandanten {{.Last}} verknüpft. Bestätige den Wechsel, um diese Verknüpfung zu lösen."
  other: "{{.Count}} Personen sind mit dem Mandanten {{.Last}} verknüpft. Bestätige den Wechsel, um diese Verknüpfungen zu lösen."
