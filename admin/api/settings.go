package api

import (
	"slices"

	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/settings"
)

func settingsRoutes(r *routes) {
	r = r.behind(admins)
	route(r, "get-settings", "GET /settings", models.MayRead, func(c *call, _ *struct{}) (Settings, error) { return c.settingsOf(c.view.Workspace) })
	route(r, "change-settings", "PATCH /settings", models.MayWrite, changeSettings)
	route(r, "list-rules", "GET /settings/rules", models.MayRead, listRules)
	command(r, "set-rule", "PUT /settings/rules/{pattern}", models.MayWrite, setRule)
	command(r, "delete-rule", "DELETE /settings/rules/{pattern}", models.MayWrite, deleteRule)
	serviceRoutes(r)
}

// Settings hold for the whole workspace. An empty value means the default.
type Settings struct {
	Name         string       `json:"name"`
	Instructions string       `json:"instructions"`
	Language     locales.Lang `json:"language"`
	Timezone     string       `json:"timezone"`
	WorkingHours string       `json:"working_hours"`
	ReminderDays []int        `json:"reminder_days" nullable:"false"`
	// OnlyGroups, if there are any, name those whose members may use Errand.
	OnlyGroups []string `json:"only_groups" nullable:"false"`
}

// SettingsChange names the settings to change.
type SettingsChange struct {
	Name         *string  `json:"name,omitempty" maxLength:"200"`
	Instructions *string  `json:"instructions,omitempty"`
	Language     *string  `json:"language,omitempty" example:"de"`
	Timezone     *string  `json:"timezone,omitempty" example:"Europe/Berlin"`
	WorkingHours *string  `json:"working_hours,omitempty" example:"Mon-Fri 09:00-17:00"`
	ReminderDays []int    `json:"reminder_days,omitempty" maxItems:"100" nullable:"false"`
	OnlyGroups   []string `json:"only_groups,omitempty" maxItems:"1000" nullable:"false"`
}

func (c *call) settingsOf(w *models.Workspace) (Settings, error) {
	groups, err := people.Groups(c.scope)
	groups = slices.DeleteFunc(groups, func(g *models.Group) bool { return !slices.Contains(w.OnlyGroups, g.ID) })
	return Settings{w.Name, w.Instructions, w.Language, w.Timezone, w.WorkingHours, orEmpty(w.ReminderDays), each(groups, func(g *models.Group) string { return g.Name })}, err
}

func changeSettings(c *call, in *with[SettingsChange]) (Settings, error) {
	b := in.Body
	groups, err := people.GroupsByName(c.scope, b.OnlyGroups)
	if err != nil {
		return Settings{}, at("only_groups", err)
	}
	var after *models.Workspace
	err = c.clerk().ChangeWorkspace(func(w *models.Workspace) error {
		setText(&w.Name, b.Name)
		setText(&w.Instructions, b.Instructions)
		setText(&w.Timezone, b.Timezone)
		setText(&w.WorkingHours, b.WorkingHours)
		if b.ReminderDays != nil {
			w.ReminderDays = append([]int(nil), b.ReminderDays...) // none is stored as nil
		}
		if after = w; b.OnlyGroups != nil {
			w.OnlyGroups = append([]models.ID(nil), each(groups, func(g *models.Group) models.ID { return g.ID })...)
		}
		return setLanguage(&w.Language, b.Language)
	})
	if err != nil {
		return Settings{}, err
	}
	return c.settingsOf(after)
}

// Floor is the loosest permission that a rule leaves.
type Floor struct {
	Permission models.Permission `json:"permission" enum:"confirm,always-confirm,deny"`
}

// Rule tightens the tools whose handles fit its pattern. Tools counts those that do now.
type Rule struct {
	Pattern string `json:"pattern"`
	Floor
	Tools int `json:"tools"`
}

// ByPattern is an address that names a rule.
type ByPattern struct {
	Pattern string `path:"pattern" example:"*_delete_*"`
}

func listRules(c *call, in *Paged) (List[Rule], error) {
	return pageOf(c.view.Workspace.ToolRules, *in, func(rule models.ToolRule) Rule {
		return Rule{rule.Pattern, Floor{rule.Permission}, c.clerk().Fitting(rule)}
	}), nil
}

func setRule(c *call, in *struct {
	ByPattern
	Body Floor
}) error {
	return c.write(func(tx *models.Tx) error {
		return settings.SetRule(tx, models.ToolRule{Pattern: in.Pattern, Permission: in.Body.Permission})
	})
}

func deleteRule(c *call, in *ByPattern) error {
	return c.write(func(tx *models.Tx) error { return settings.RemoveRule(tx, in.Pattern) })
}
