package console

import (
	"fmt"

	"github.com/a-h/templ"

	"errand/admin/setup"
	"errand/locales"
)

func teamsSettings(r *request) error {
	state, err := r.Setup.TeamsState(r.ctx, r.actor)
	if err != nil {
		return err
	}
	r.c.Set(stepHeader, teamsStep(state))
	return r.render(r.T("nav.settings"), func() templ.Component { return teamsPage(r, state) })
}

func teamsStep(state setup.TeamsState) string { return fmt.Sprint(state.Problem.IsZero(), state.Heard) }

func saveTeams(r *request) error {
	return r.Setup.SaveTeams(r.ctx, r.actor, setup.TeamsForm{
		AppID: r.value(setup.FieldAppID), TenantID: r.value(setup.FieldTenantID), Secret: r.value(setup.FieldAppSecret), SwitchTenant: r.form.Has(setup.FieldSwitchTenant),
	})
}

func removeTeams(r *request) error {
	if err := r.confirmRemoval(locales.T("teams.remove"), locales.T("teams.remove_effect")); err != nil {
		return err
	}
	return r.Setup.RemoveTeams(r.ctx, r.actor)
}

// teamsPackage leads back to the set-up if there is no bot to pack.
func teamsPackage(r *request) error {
	if r.Setup.TeamsAppID() == "" {
		return teamsSettings(r)
	}
	packed, err := r.Setup.TeamsPackage(r.Lang)
	if err != nil {
		return err
	}
	r.c.Attachment("errand-teams.zip")
	return r.c.Send(packed)
}
