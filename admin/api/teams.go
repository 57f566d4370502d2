package api

import (
	"time"

	"errand/admin/setup"
	"errand/models"
)

func teamsRoutes(r *routes) {
	route(r, "get-teams", "GET /settings/teams", models.MayRead, getTeams)
	route(r, "set-teams", "PUT /settings/teams", models.MayWrite, setTeams)
	command(r, "delete-teams", "DELETE /settings/teams", models.MayWrite, func(c *call, _ *struct{}) error { return c.Setup.RemoveTeams(c.ctx, c.actor) })
}

// Teams is the bot in force, with no ids if there is none. It is heard once Teams has delivered something to its endpoint.
type Teams struct {
	AppID       string             `json:"app_id,omitempty" doc:"The bot's application (client) id. None if Teams is not connected."`
	TenantID    string             `json:"tenant_id,omitempty" doc:"The only Microsoft tenant that is answered."`
	Fixed       bool               `json:"fixed" doc:"Set by the environment, so that it cannot be changed here."`
	Endpoint    string             `json:"endpoint" doc:"The messaging endpoint to enter in Azure."`
	Problem     string             `json:"problem,omitempty" doc:"Why the bot does not work, if it does not."`
	Heard       bool               `json:"heard" doc:"Whether Teams has delivered anything to the endpoint."`
	Unreachable []TeamsUnreachable `json:"unreachable,omitempty" doc:"Those to whom Errand could not write."`
}

// TeamsUnreachable is somebody to whom Errand last tried to write in vain.
type TeamsUnreachable struct {
	Email   string    `json:"email"`
	Reason  string    `json:"reason" doc:"Why, and what would help."`
	TriedAt time.Time `json:"tried_at" doc:"The last attempt."`
}

// NewTeams is saved only if Microsoft accepts it. A secret that is left out is kept, unless the app changes.
type NewTeams struct {
	AppID        string `json:"app_id" doc:"The bot's application (client) id."`
	TenantID     string `json:"tenant_id" doc:"The id of your Microsoft tenant."`
	Secret       string `json:"app_secret,omitempty" writeOnly:"true" doc:"The client secret's value. Left out, it is kept unless the app changes."`
	SwitchTenant bool   `json:"switch_tenant,omitempty" doc:"Agrees to replace the tenant that was connected before."`
}

func getTeams(c *call, _ *struct{}) (Teams, error) {
	s, err := c.Setup.TeamsState(c.ctx, c.actor)
	state := Teams{s.AppID, s.TenantID, s.Fixed, s.Endpoint, s.Problem.In(c.lang), s.Heard, nil}
	for _, person := range s.Unreachable {
		state.Unreachable = append(state.Unreachable, TeamsUnreachable{person.Email, person.Why.In(c.lang), timeOf(person.TriedAt)})
	}
	return state, err
}

func setTeams(c *call, in *with[NewTeams]) (Teams, error) {
	if err := c.Setup.SaveTeams(c.ctx, c.actor, setup.TeamsForm(in.Body)); err != nil {
		return Teams{}, err
	}
	return getTeams(c, nil)
}
