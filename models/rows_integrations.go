package models

import (
	"encoding/json"
	"slices"

	"errand/locales"
)

// Integration is a configured system that offers tools.
type Integration struct {
	Row
	Name       string
	Title      string
	Kind       string
	OwnerID    ID
	Notes      string
	Enabled    bool
	Connection Connection `gorm:"serializer:json"`
	// Sealed holds the values of its secret parameters.
	Sealed      string
	Permissions Permissions `gorm:"serializer:json"`
	// OpenAnswers lists the channels where its results may be shown, or Everywhere.
	OpenAnswers []string `gorm:"serializer:json"`
	// ToolsRevision rises when its tools change. It is 0 until the first discovery.
	ToolsRevision int64
	DiscoverAt    Time
	SignIn        SignIn `gorm:"serializer:json"`
	// AssignNote is what an admin tells the people it is assigned to.
	AssignNote string
}

// SignIn is how far an integration's OAuth is set up.
type SignIn struct {
	// Address is the one for which the provider was found.
	Address string `json:"address,omitempty"`
	// AppKey stands for the issuer and its app. It is empty while there is no app.
	AppKey ID `json:"app_key,omitempty"`
	// ClientID is set for an app that an editor entered.
	ClientID string `json:"client_id,omitempty"`
	// Sealed holds the provider and the app.
	Sealed string `json:"sealed,omitempty"`
	// Problem says why the last try to set it up failed.
	Problem locales.Text `json:"problem,omitzero"`
}

// TakesSignIns reports whether people can connect an account, as far as OAuth goes.
func (i *Integration) TakesSignIns() bool {
	return i.Connection.Auth.Type != OAuth || i.SignIn.AppKey != "" && i.SignIn.Address == i.Connection.Address()
}

// EditableBy reports whether the actor is one of the integration's editors.
func (i *Integration) EditableBy(actor Actor) bool { return actor.IsAdmin() || actor.Is(i.OwnerID) }

// Everywhere stands for all channels in OpenAnswers.
const Everywhere = "everywhere"

// Connection says where an integration is and what travels with each call.
type Connection struct {
	URL        string      `json:"url,omitempty"`
	Transport  string      `json:"transport,omitempty"`
	Command    []string    `json:"command,omitempty"`
	Auth       Auth        `json:"auth"`
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Address is the place that credentials are sent to.
func (c Connection) Address() string {
	if len(c.Command) == 0 {
		return c.URL
	}
	line, _ := json.Marshal(c.Command) // strings always encode
	return string(line)
}

// NeedsAccount reports whether a call takes anything from an account.
func (c Connection) NeedsAccount() bool {
	return c.Auth.Type != NoAuth || slices.ContainsFunc(c.Parameters, func(p Parameter) bool { return p.From == FromAccount })
}

// Auth says how an account's secret is presented.
type Auth struct {
	Type   AuthType `json:"type"`
	Header string   `json:"header,omitempty"`
	Prefix string   `json:"prefix,omitempty"`
	Quirks Quirks   `json:"quirks,omitzero"`
}

// Quirks are an editor's settings for an OAuth provider.
type Quirks struct {
	NoResource      bool              `json:"no_resource,omitempty"`
	SkipPKCECheck   bool              `json:"skip_pkce_check,omitempty"`
	AuthorizeParams map[string]string `json:"authorize_params,omitempty"`
	Scopes          []string          `json:"scopes,omitempty"`
}

// AuthType is a way of signing in.
type AuthType string

// The ways of signing in.
const (
	NoAuth    AuthType = "none"
	TokenAuth AuthType = "token"
	BasicAuth AuthType = "basic"
	OAuth     AuthType = "oauth"
)

// Parameter is a value that travels with each call, out of the model's sight.
type Parameter struct {
	Name   string        `json:"name"`
	In     Place         `json:"in"`
	Type   ParameterType `json:"type"`
	From   Origin        `json:"from"`
	Secret bool          `json:"secret,omitempty"`
	// Value is empty unless the parameter is the integration's and no secret.
	Value string `json:"value,omitempty"`
}

// Place is where a parameter travels.
type Place string

// The places.
const (
	InHeader   Place = "header"
	InQuery    Place = "query"
	InArgument Place = "argument"
	InEnv      Place = "env"
)

// ParameterType is the JSON type of a parameter.
type ParameterType string

// The types.
const (
	TextParameter    ParameterType = "text"
	NumberParameter  ParameterType = "number"
	BooleanParameter ParameterType = "boolean"
)

// Origin is where a parameter's value comes from.
type Origin string

// The origins.
const (
	FromIntegration Origin = "integration"
	FromAccount     Origin = "account"
	FromEmail       Origin = "email"
)

// Permission is what happens when a tool is called.
type Permission string

// The permissions, from the loosest to the strictest.
const (
	Allow         Permission = "allow"
	Confirm       Permission = "confirm"
	AlwaysConfirm Permission = "always-confirm"
	Deny          Permission = "deny"
)

// Permissions are what an integration's editors have set. Empty means the default.
type Permissions struct {
	Reads   Permission            `json:"reads,omitempty"`
	Actions Permission            `json:"actions,omitempty"`
	Tools   map[string]Permission `json:"tools,omitempty"`
}

// Tool is one operation. Its definitions are JSON: Accepted is empty while the
// tool is new, and Offered once its source has withdrawn it.
type Tool struct {
	Row
	IntegrationID ID
	Name          string
	Accepted      string
	Offered       string
}
