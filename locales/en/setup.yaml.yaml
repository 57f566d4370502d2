setup.teams_app_id: "This needs the id of 36 characters. Copy the Microsoft App ID from the Azure Bot's Configuration page."
setup.teams_tenant_id: "This needs the id of 36 characters, not a domain. Copy the App Tenant ID from the Azure Bot's Configuration page."
setup.teams_secret: "This needs the client secret's Value, not its Secret ID. Azure shows it only once, so create a new secret if it is gone."
setup.teams_other_tenant:
  one: "One person is linked to the tenant {{.Last}}. Confirm the switch to end that link."
  other: "{{.Count}} people are linked to the tenant {{.Last}}. Confirm the switch to end those links."
