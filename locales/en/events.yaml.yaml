event.teams.saved: "Teams connected"
event.teams.removed: "Teams disconnected"
event.teams.tenant_changed: "Teams tenant switched"
