package templates

import (
	"cmp"

	"errand/integrations/catalog"
	"errand/integrations/database"
	"errand/integrations/effects"
	"errand/locales"
	"errand/models"
)

// Template describes an integration up to what only a company knows.
type Template struct {
	ID    string `yaml:"-"`
	Title string `yaml:"title"`
	// Kind is empty for an MCP server.
	Kind string `yaml:"kind" of:"microsoft google sql"`
	// Engine makes it a database.
	Engine      database.Engine `yaml:"engine" of:"postgresql mysql sqlserver oracle"`
	Category    string          `yaml:"category"`
	Recommended bool            `yaml:"recommended"`
	Description Words           `yaml:"description"`
	Guide       Words           `yaml:"guide"`
	Examples    []Words         `yaml:"examples"`
	// Data says what leaves the company.
	Data     Words     `yaml:"data"`
	Settings []Setting `yaml:"settings"`
	Areas    []Area    `yaml:"areas"`
	// URL holds each setting as {name}.
	URL              string                      `yaml:"url"`
	Auth             SignIn                      `yaml:"auth"`
	Parameters       []Parameter                 `yaml:"parameters"`
	TreatAs          map[string]models.ToolClass `yaml:"treat_as" of:"action"`
	Permissions      catalog.Permissions         `yaml:"permissions"`
	Locks            []string                    `yaml:"locks"`
	Probe            Probe                       `yaml:"probe"`
	Trusted          bool                        `yaml:"trusted"`
	TrustUpdates     bool                        `yaml:"trust_updates"`
	ReachesOutsiders map[string]bool             `yaml:"reaches_outsiders"`
	Effects          map[string]models.Effect    `yaml:"effects"`
}

// SignIn says how people connect.
type SignIn struct {
	Type models.AuthType `yaml:"type" of:"none token basic oauth"`
	// Header and Prefix are proposed for a key, also where OAuth comes first.
	Header string   `yaml:"header"`
	Prefix *string  `yaml:"prefix"`
	Scopes []string `yaml:"scopes"`
	// App is set if the vendor registers no app by itself.
	App             bool              `yaml:"app"`
	AuthorizeURL    string            `yaml:"authorize_url"`
	TokenURL        string            `yaml:"token_url"`
	AuthorizeParams map[string]string `yaml:"authorize_params"`
	NoResource      bool              `yaml:"no_resource"`
}

// Parameter is a further header or query parameter.
type Parameter struct {
	Name   string        `yaml:"name"`
	In     models.Place  `yaml:"in" of:"header query"`
	From   models.Origin `yaml:"from" of:"integration account email"`
	Secret bool          `yaml:"secret"`
	Value  string        `yaml:"value"`
}

// ShortKey implements yamlfile.Shorthand.
func (SignIn) ShortKey() string { return "type" }

// Probe names a read that only a working account can call.
type Probe struct {
	Tool string `yaml:"tool"`
	// Arguments are JSON.
	Arguments string `yaml:"arguments"`
}

// ShortKey implements yamlfile.Shorthand.
func (Probe) ShortKey() string { return "tool" }

// Words is a text by language. A plain text is English, which stands in for any that is missing.
type Words map[locales.Lang]string

// ShortKey implements yamlfile.Shorthand.
func (Words) ShortKey() string { return string(locales.English) }

// In returns the text in a language.
func (w Words) In(lang locales.Lang) string {
	return cmp.Or(w[lang], w[locales.English])
}

// Shape gives a new integration the template's values, and a connection that it has made.
func (t *Template) Shape(i *models.Integration, c models.Connection) {
	i.Kind, i.Connection = cmp.Or(t.Kind, i.Kind), c
	i.Template, i.Title, i.Permissions, i.Locks, i.TreatAs = t.ID, t.Title, t.Permissions.Stored(), t.Locks, t.TreatAs
	i.Trusted, i.TrustUpdates, i.ReachesOutsiders = t.Trusted, t.TrustUpdates, t.ReachesOutsiders
	i.Effects = effects.Tidy(t.Effects)
}
