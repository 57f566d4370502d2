package api

import (
	"slices"
	"strings"
	"time"

	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/connect"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func integrationRoutes(r *routes) {
	const one = " /integrations/{integration}"
	route(r, "list-integrations", "GET /integrations", models.MayRead, listIntegrations)
	route(r.behind(builders), "add-integration", "POST /integrations", models.MayWrite, addIntegration)
	route(r.behind(users), "get-integration", "GET"+one, models.MayRead, func(c *call, _ *struct{}) (Integration, error) { return c.integrationOf(c.source), nil })
	route(r.behind(users), "accept-integration", "POST"+one+"/accept", models.MayWrite, changing(access.Accept))
	route(r.behind(overseers), "vet-integration", "POST"+one+"/vet", models.MayWrite, changing(catalog.Vet))
	r = r.behind(editors)
	route(r, "change-integration", "PATCH"+one, models.MayWrite, changeIntegration)
	command(r, "delete-integration", "DELETE"+one, models.MayWrite, func(c *call, _ *struct{}) error { return c.Delete(c.ctx, c.actor, c.source.ID) })
	route(r, "check-integration", "POST"+one+"/check", models.MayWrite, func(c *call, _ *struct{}) (Integration, error) { return c.checked(nil) })
	route(r, "add-parameter", "POST"+one+"/parameters", models.MayWrite, addParameter)
	route(r, "change-parameter", "PATCH"+one+"/parameters/{name}", models.MayWrite, changeParameter)
	command(r, "delete-parameter", "DELETE"+one+"/parameters/{name}", models.MayWrite, deleteParameter)
	route(r, "set-app", "PUT"+one+"/app", models.MayWrite, setApp)
	route(r, "register-app", "POST"+one+"/app/register", models.MayWrite, registerApp)
}

// Integration is a system that offers tools, as the caller stands with it.
type Integration struct {
	ID          models.ID `json:"id"`
	Name        string    `json:"name"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	Template    string    `json:"template,omitempty"`
	OwnerID     models.ID `json:"owner_id"`
	Enabled     bool      `json:"enabled"`
	Vetted      bool      `json:"vetted"`
	AssignNote  string    `json:"assign_note,omitempty"`
	// Connect is how the caller adds an account, and Fields what that takes.
	Connect  string   `json:"connect,omitempty" enum:"key,link"`
	Fields   []string `json:"fields,omitempty" nullable:"false"`
	State    State    `json:"state"`
	Assigned bool     `json:"assigned"`
	// AccountID is the account that the caller's calls use.
	AccountID models.ID `json:"account_id,omitempty"`
	// Setup is for editors.
	Setup *Setup `json:"setup,omitempty"`
}

// State says how something stands, in a word and in a sentence.
type State struct {
	Mood string `json:"mood" enum:"unused,well,unwell"`
	Text string `json:"text"`
}

var moods = map[access.Mood]string{access.Unused: "unused", access.Well: "well", access.Unwell: "unwell"}

func (c *call) stateOf(s access.Standing) State { return State{moods[s.Mood], s.Text.In(c.lang)} }

// Setup is what an integration's editors see of it.
type Setup struct {
	Notes      string      `json:"notes"`
	URL        string      `json:"url,omitempty"`
	Command    []string    `json:"command,omitempty" nullable:"false"`
	Transport  string      `json:"transport,omitempty"`
	Auth       Auth        `json:"auth"`
	Parameters []Parameter `json:"parameters" nullable:"false"`
	App        *App        `json:"app,omitempty"`
	HealthURL  string      `json:"health_url,omitempty"`
	Check      *Check      `json:"check,omitempty"`
}

// Check is how the server was last found. Answer is its own, if it failed.
type Check struct {
	State   models.CheckState `json:"state" enum:"working,unproven,failing"`
	At      time.Time         `json:"at"`
	Millis  int64             `json:"millis"`
	Problem string            `json:"problem,omitempty"`
	Answer  string            `json:"answer,omitempty"`
}

func (c *call) integrationOf(s *access.Source) Integration {
	shown := Integration{
		ID: s.ID, Name: s.Name, Title: s.Title, Description: c.Describe(s.Integration, c.lang), Template: s.Template, OwnerID: s.OwnerID,
		Enabled: s.Enabled, Vetted: !s.Unvetted, State: c.stateOf(s.Overall(c.view.Person.ID)), Assigned: s.Assigned,
	}
	edits := s.EditableBy(c.actor)
	if s.Account.Account != nil {
		shown.AccountID = s.Account.ID
	}
	if s.Assigned || edits {
		shown.AssignNote = s.AssignNote
	}
	if s.Connection.NeedsAccount() && (s.MayConnect || edits) {
		shown.Connect, shown.Fields = "key", each(connect.FieldsOf(s.Connection), func(f connect.Field) string { return keyField(f.Name) })
		if signsIn(s.Integration) {
			shown.Connect, shown.Fields = "link", nil
		}
	}
	if edits {
		shown.Setup = c.setupOf(s.Integration)
	}
	return shown
}

func (c *call) setupOf(of *models.Integration) *Setup {
	to := of.Connection
	setup := &Setup{
		Notes: of.Notes, URL: to.URL, Command: to.Command, Transport: to.Transport, Auth: authOf(to.Auth), App: c.appOf(of), HealthURL: of.HealthURL,
		Parameters: each(to.Parameters, func(p models.Parameter) Parameter { return Parameter(p) }),
	}
	if last := of.Condition(); last.State != "" {
		setup.Check = &Check{last.State, timeOf(last.At), last.Millis, last.Problem.In(c.lang), last.Answer}
	}
	return setup
}

func listIntegrations(c *call, in *Browsing) (List[Integration], error) {
	sources, err := c.clerk().Integrations()
	sources = slices.DeleteFunc(sources, func(s *access.Source) bool {
		return !models.Contains(s.Name+" "+s.Title+" "+c.Describe(s.Integration, c.lang), in.Search)
	})
	slices.SortFunc(sources, func(a, b *access.Source) int { return strings.Compare(a.Name, b.Name) })
	return pageOf(sources, in.Paged, c.integrationOf), err
}

// changed answers with the route's integration as it now is, unless the change failed.
func (c *call) changed(failure error) (Integration, error) {
	if failure != nil {
		return Integration{}, failure
	}
	source, err := c.clerk().Load(c.source.ID)
	if err != nil {
		return Integration{}, err
	}
	return c.integrationOf(source), nil
}

// checked is changed, after a check of the server.
func (c *call) checked(failure error) (Integration, error) {
	if failure == nil {
		_, failure = c.clerk().Check(c.source.ID)
	}
	return c.changed(failure)
}

func changing(change func(*models.Tx, *models.Integration) error) func(*call, *struct{}) (Integration, error) {
	return func(c *call, _ *struct{}) (Integration, error) {
		return c.changed(c.clerk().Change(c.source.ID, change))
	}
}

// IntegrationChange is made as a whole or not at all. Owner is an email.
type IntegrationChange struct {
	Name        *string `json:"name,omitempty"`
	Title       *string `json:"title,omitempty"`
	Description *string `json:"description,omitempty"`
	Notes       *string `json:"notes,omitempty"`
	AssignNote  *string `json:"assign_note,omitempty"`
	HealthURL   *string `json:"health_url,omitempty"`
	Enabled     *bool   `json:"enabled,omitempty"`
	Owner       *string `json:"owner,omitempty"`
	Connection
}

func (b IntegrationChange) texts(tx *models.Tx, of *models.Integration) ([]locales.Text, error) {
	after, _, err := catalog.Put(tx, of.Name, nil, func(i *models.Integration) {
		setText(&i.Title, b.Title)
		setText(&i.Description, b.Description)
		setText(&i.Notes, b.Notes)
		setText(&i.AssignNote, b.AssignNote)
		setText(&i.HealthURL, b.HealthURL)
	})
	if err != nil {
		return nil, err
	}
	return catalog.Effects(tx.Scope, of, after)
}

func changeIntegration(c *call, in *confirmable[IntegrationChange]) (Integration, error) {
	b := in.Body
	var effects []locales.Text // of all steps, so that a yes is to all of them
	var steps []func(*models.Tx, *models.Integration) error
	affecting := func(step func(*models.Tx, *models.Integration) ([]locales.Text, error)) {
		steps = append(steps, func(tx *models.Tx, of *models.Integration) error {
			more, err := step(tx, of)
			effects = append(effects, more...)
			return err
		})
	}
	affecting(b.texts)
	if b.given() {
		affecting(func(tx *models.Tx, of *models.Integration) ([]locales.Text, error) {
			return catalog.Reconfigure(tx, of, nil, func(_ *models.Tx, of *models.Integration) error { return b.apply(c, &of.Connection) })
		})
	}
	if b.Enabled != nil {
		steps = append(steps, func(tx *models.Tx, of *models.Integration) error {
			return at("enabled", catalog.Switch(tx, of, *b.Enabled))
		})
	}
	if b.Name != nil {
		affecting(func(tx *models.Tx, of *models.Integration) ([]locales.Text, error) {
			return access.Rename(tx, of, *b.Name)
		})
	}
	edits := true
	if b.Owner != nil { // last, as it may end the caller's rights
		heir, err := people.ByEmail(c.scope, *b.Owner)
		if err != nil {
			return Integration{}, at("owner", err)
		}
		edits = (&models.Integration{OwnerID: heir.ID}).EditableBy(c.actor)
		steps = append(steps, func(tx *models.Tx, of *models.Integration) error {
			return at("owner", access.ChangeOwner(tx, of, heir))
		})
	}
	err := c.clerk().Change(c.source.ID, append(steps, func(*models.Tx, *models.Integration) error { return in.agree(effects) })...)
	if edits && (b.given() || b.HealthURL != nil) {
		return c.checked(err)
	}
	return c.changed(err)
}
