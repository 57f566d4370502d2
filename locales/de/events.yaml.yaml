event.teams.saved: "Teams verbunden"
event.teams.removed: "Teams getrennt"
event.teams.tenant_changed: "Teams-Mandant gewechselt"
