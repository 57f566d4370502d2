package api

import (
	"cmp"
	"time"

	"errand/admin/setup"
	"errand/admin/sso"
	"errand/models"
)

func serviceRoutes(r *routes) {
	route(r, "get-model", "GET /settings/model", models.MayRead, getModel)
	route(r, "set-model", "PUT /settings/model", models.MayWrite, setModel)
	route(r, "test-model", "POST /settings/model/test", models.MayWrite, testModel)
	command(r, "delete-model", "DELETE /settings/model", models.MayWrite, func(c *call, _ *struct{}) error { return c.Setup.RemoveModel(c.ctx, c.actor) })
	teamsRoutes(r)
	route(r, "get-slack", "GET /settings/slack", models.MayRead, getSlack)
	route(r, "set-slack", "PUT /settings/slack", models.MayWrite, setSlack)
	command(r, "delete-slack", "DELETE /settings/slack", models.MayWrite, func(c *call, _ *struct{}) error { return c.Setup.RemoveSlack(c.ctx, c.actor) })
	route(r, "get-sign-in", "GET /settings/sign-in", models.MayRead, getSignIn)
	route(r, "set-sign-in", "PUT /settings/sign-in", models.MayWrite, setSignIn)
	command(r, "delete-sign-in", "DELETE /settings/sign-in", models.MayWrite, func(c *call, _ *struct{}) error { return c.write(sso.Remove) })
	route(r, "get-address", "GET /settings/address", models.MayRead, getAddress)
	route(r, "check-address", "POST /settings/address/check", models.MayWrite, checkAddress)
}

// Model is the one in force, with no provider if there is none. Fixed is set if the environment names it.
type Model struct {
	Provider    string `json:"provider"`
	Model       string `json:"model"`
	URL         string `json:"url,omitempty"`
	KeySet      bool   `json:"key_set"`
	KeyVariable string `json:"key_variable,omitempty"`
	Fixed       bool   `json:"fixed"`
}

// NewModel is saved only if it passes a test. Without a key, the stored one stays if provider and URL do.
type NewModel struct {
	Provider string `json:"provider" example:"anthropic"`
	Model    string `json:"model"`
	URL      string `json:"url,omitempty"`
	Key      string `json:"key,omitempty" writeOnly:"true"`
}

func getModel(c *call, _ *struct{}) (Model, error) {
	state, err := c.Setup.ModelState(c.ctx, c.actor)
	return Model(state), err
}

func setModel(c *call, in *with[NewModel]) (Model, error) {
	if _, err := c.Setup.SaveModel(c.ctx, c.actor, setup.ModelForm(in.Body)); err != nil {
		return Model{}, err
	}
	return getModel(c, nil)
}

// Trial is how long a test that passed took.
type Trial struct {
	Millis int64 `json:"millis"`
}

func testModel(c *call, _ *struct{}) (Trial, error) {
	model, err := getModel(c, nil)
	if err != nil {
		return Trial{}, err
	}
	took, err := c.Setup.TestModel(c.ctx, c.actor, setup.ModelForm{Provider: model.Provider, Model: model.Model, URL: model.URL})
	return Trial{took.Milliseconds()}, err
}

// Slack is the app in force, with no mode if there is none. The links lead to Slack's page for a new one.
type Slack struct {
	Mode       setup.SlackMode `json:"mode,omitempty" enum:"socket,events"`
	Fixed      bool            `json:"fixed"`
	Team       string          `json:"team,omitempty"`
	TeamID     string          `json:"team_id,omitempty"`
	Bot        string          `json:"bot,omitempty"`
	Problem    string          `json:"problem,omitempty"`
	LastEvent  time.Time       `json:"last_event,omitzero"`
	SocketLink string          `json:"socket_link"`
	EventsLink string          `json:"events_link,omitempty"`
}

// NewSlack is saved only if Slack accepts it. A secret that is left out is kept, unless the team changes.
type NewSlack struct {
	Mode          setup.SlackMode `json:"mode,omitempty" enum:"socket,events"`
	BotToken      string          `json:"bot_token,omitempty" writeOnly:"true"`
	AppToken      string          `json:"app_token,omitempty" writeOnly:"true"`
	SigningSecret string          `json:"signing_secret,omitempty" writeOnly:"true"`
	SwitchTeam    bool            `json:"switch_team,omitempty"`
}

func getSlack(c *call, _ *struct{}) (Slack, error) {
	s, err1 := c.Setup.SlackState(c.ctx, c.actor)
	links, err2 := c.Setup.SlackLinks(c.lang)
	return Slack{s.Mode, s.Fixed, s.Team, s.TeamID, s.Bot, s.Problem.In(c.lang), timeOf(s.LastEvent), links.Socket, links.Events}, cmp.Or(err1, err2)
}

func setSlack(c *call, in *with[NewSlack]) (Slack, error) {
	if err := c.Setup.SaveSlack(c.ctx, c.actor, setup.SlackForm(in.Body)); err != nil {
		return Slack{}, err
	}
	return getSlack(c, nil)
}

// Provider is where people sign in to the console. Its vendor says which other fields count, and is missing if there is none.
type Provider struct {
	Vendor       sso.Vendor `json:"vendor,omitempty" enum:"entra,google,okta,slack,other"`
	Tenant       string     `json:"tenant,omitempty"`
	Domain       string     `json:"domain,omitempty"`
	Team         string     `json:"team,omitempty"`
	Issuer       string     `json:"issuer,omitempty"`
	Cloud        string     `json:"cloud,omitempty"`
	ClientID     string     `json:"client_id,omitempty"`
	SecretSet    bool       `json:"secret_set,omitempty" readOnly:"true"`
	GroupsClaim  string     `json:"groups_claim,omitempty"`
	CreatePeople bool       `json:"create_people,omitempty"`
	TrustEmails  bool       `json:"trust_emails,omitempty"`
}

// SignIn is the provider in force, with the address that its app must know.
type SignIn struct {
	Provider
	RedirectURL string `json:"redirect_url"`
}

// NewSignIn is saved only if the provider accepts it. Without a secret, the same issuer keeps the one it has.
type NewSignIn struct {
	Provider
	Secret string `json:"secret,omitempty" writeOnly:"true"`
}

func getSignIn(c *call, _ *struct{}) (SignIn, error) {
	stored, err := sso.Get(c.Store, c.scope)
	return SignIn{Provider(stored), c.Setup.PublicURL() + sso.CallbackPath}, err
}

func setSignIn(c *call, in *with[NewSignIn]) (SignIn, error) {
	provider, err := sso.Check(c.ctx, c.Store, c.OAuth.HTTP, c.actor, c.Setup.PublicURL(), sso.Settings(in.Body.Provider), in.Body.Secret)
	if err == nil {
		err = c.write(func(tx *models.Tx) error { return sso.Save(tx, provider) })
	}
	if err != nil {
		return SignIn{}, err
	}
	return getSignIn(c, nil)
}

// Address is the public one. Checked is set once a browser has reached Errand there, and Local if only its own machine can.
type Address struct {
	URL     string `json:"url"`
	Fixed   bool   `json:"fixed"`
	Checked bool   `json:"checked"`
	Local   bool   `json:"local"`
}

func getAddress(c *call, _ *struct{}) (Address, error) {
	state, err := c.Setup.AddressState(c.ctx, c.actor)
	return Address(state), err
}

// checkAddress saves nothing: only a visit to the link, which is at the new address, does.
func checkAddress(c *call, in *confirmable[Destination]) (BrowserLink, error) {
	impact, err := c.Setup.AddressImpact(c.ctx, c.actor, in.Body.Address)
	if err = cmp.Or(err, in.agree(impact.Effects())); err != nil {
		return BrowserLink{}, err
	}
	link, err := c.Setup.BeginCheck(c.ctx, c.actor, in.Body.Address, impact.URL+"/setup")
	return BrowserLink{URL: link}, err
}
