package console

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"errand/admin/ui"
	"errand/integrations/assignments"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/settings"
)

func settingsPages() []page {
	general := map[string]handler{}
	for name, s := range workspaceSettings {
		general[name] = s.save(name)
	}
	return []page{
		{"/settings", admins, generalSettings, general},
		{"/settings/access", admins, accessSettings, map[string]handler{"groups": saveOnlyGroups, "add": addRule, "remove": removeRule}},
		{"/settings/model", admins, modelSettings, map[string]handler{"save": saveModel, "remove": removeModel}},
		{"/settings/slack", admins, slackSettings, map[string]handler{"save": saveSlack, "remove": removeSlack}},
		{"/settings/sign-in", admins, signInSettings, map[string]handler{"save": saveSignIn, "remove": removeSignIn}},
		{"/settings/address", admins, addressSettings, map[string]handler{"check": checkAddress}},
	}
}

func (r *request) settingsHeading() ui.Heading {
	heading := ui.Heading{Narrow: true, Actions: button("", "/setup", r.T("checklist.title")), Tabs: []ui.Link{{Address: "/settings", Label: r.T("editor.tab.general")}}}
	for _, tab := range []string{"access", "model", "slack", "sign-in", "address"} {
		heading.Tabs = append(heading.Tabs, ui.Link{Address: "/settings/" + tab, Label: r.T("settings.tab." + tab)})
	}
	return heading
}

// setting is one value of the workspace, as people type it.
type setting struct {
	get func(*models.Workspace) string
	set func(*models.Workspace, string) error
}

var workspaceSettings = map[string]setting{
	"name":         {func(w *models.Workspace) string { return w.Name }, func(w *models.Workspace, v string) error { w.Name = v; return nil }},
	"instructions": {func(w *models.Workspace) string { return w.Instructions }, func(w *models.Workspace, v string) error { w.Instructions = v; return nil }},
	"timezone":     {func(w *models.Workspace) string { return w.Timezone }, func(w *models.Workspace, v string) error { w.Timezone = v; return models.CheckZone(v) }},
	"language": {func(w *models.Workspace) string { return string(w.Language) }, func(w *models.Workspace, v string) error {
		if w.Language, _ = locales.Parse(v); v == "" {
			w.Language = ""
		}
		return nil
	}},
	"working_hours": {func(w *models.Workspace) string { return w.WorkingHours }, func(w *models.Workspace, v string) error {
		w.WorkingHours = v
		_, err := assignments.ScheduleOf(w)
		return err
	}},
	"reminder_days": {reminderDays, func(w *models.Workspace, v string) error {
		w.ReminderDays = nil
		for word := range strings.FieldsFuncSeq(v, func(r rune) bool { return strings.ContainsRune(" ,;[]", r) }) {
			day, err := strconv.Atoi(word)
			if err != nil {
				day = -1 // which the schedule refuses, with an example
			}
			w.ReminderDays = append(w.ReminderDays, day)
		}
		_, err := assignments.ScheduleOf(w)
		return err
	}},
}

func reminderDays(w *models.Workspace) string {
	var days []string
	for _, day := range w.ReminderDays {
		days = append(days, strconv.Itoa(day))
	}
	return strings.Join(days, ", ")
}

func (r *request) changeWorkspace(edit func(*models.Workspace) error) error {
	return r.write(func(tx *models.Tx) error {
		var refusal error
		_, err := settings.Change(tx, func(w *models.Workspace) { refusal = edit(w) })
		return errors.Join(refusal, err)
	})
}

func (s setting) save(name string) handler {
	return func(r *request) error {
		return at(name, r.changeWorkspace(func(w *models.Workspace) error {
			if err := r.unchanged(name, digest(s.get(w)), s.get(w)); err != nil {
				return err
			}
			return s.set(w, r.value(name))
		}))
	}
}

func generalSettings(r *request) error {
	workspace, err := models.Get[models.Workspace](r.scope, r.scope.Workspace)
	if err != nil {
		return err
	}
	return r.render(r.T("nav.settings"), func() templ.Component { return generalSettingsPage(r, workspace) })
}

func accessSettings(r *request) error {
	groups, err := people.Groups(r.scope)
	if err != nil {
		return err
	}
	return r.render(r.T("nav.settings"), func() templ.Component { return accessSettingsPage(r, groups) })
}

func saveOnlyGroups(r *request) error {
	groups, err := people.Groups(r.scope)
	var ids []models.ID
	for _, group := range groups {
		if r.value("who") == "groups" && slices.Contains(r.ids("groups"), group.ID) {
			ids = append(ids, group.ID)
		}
	}
	if err != nil {
		return err
	} else if r.value("who") == "groups" && ids == nil {
		return at("groups", locales.E("access.pick_somebody"))
	}
	r.say(ui.Good, locales.T("console.saved"))
	return r.changeWorkspace(func(w *models.Workspace) error {
		err := r.unchanged("groups", digest(w.OnlyGroups), r.T("groups.count", "Count", len(w.OnlyGroups)))
		w.OnlyGroups = ids
		return err
	})
}

// fitting counts the tools that a rule applies to now.
func (r *request) fitting(rule models.ToolRule) (count int) {
	for _, stock := range r.view.Stocks() {
		for _, tool := range stock.Tools {
			if rule.Fits(tool.Handle, tool.Uncut) {
				count++
			}
		}
	}
	return count
}

func withoutRule(rules []models.ToolRule, pattern string) []models.ToolRule {
	return slices.DeleteFunc(slices.Clone(rules), func(rule models.ToolRule) bool { return strings.EqualFold(rule.Pattern, pattern) })
}

func addRule(r *request) error {
	return at("pattern", r.changeWorkspace(func(w *models.Workspace) error {
		w.ToolRules = append(withoutRule(w.ToolRules, r.value("pattern")), models.ToolRule{Pattern: r.value("pattern"), Permission: models.Permission(r.value("permission"))})
		return nil
	}))
}

func removeRule(r *request) error {
	return r.changeWorkspace(func(w *models.Workspace) error {
		if w.ToolRules = withoutRule(w.ToolRules, r.value("pattern")); len(w.ToolRules) == 0 {
			w.ToolRules = nil
		}
		return nil
	})
}
