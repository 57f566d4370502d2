package rest

// Auth is a way of authentication without its secrets: one endpoint's own, or what an import proposes.
type Auth struct {
	Type AuthType `json:"type" yaml:"type" of:"none token basic client-credentials oauth login"`
	// A token travels in Header after Prefix, or else in the query parameter Query.
	// With neither, it is a bearer token. See models.NewAuth for a nil Prefix.
	Header string  `json:"header,omitempty" yaml:"header,omitempty"`
	Prefix *string `json:"prefix,omitempty" yaml:"prefix,omitempty"`
	Query  string  `json:"query,omitempty" yaml:"query,omitempty"`

	AuthorizeURL string   `json:"authorize_url,omitempty" yaml:"authorize_url,omitempty"`
	TokenURL     string   `json:"token_url,omitempty" yaml:"token_url,omitempty"`
	Scopes       []string `json:"scopes,omitempty" yaml:"scopes,omitempty,flow"`
	// Login is the call of LoginAuth, or the fallback of a token or of basic.
	Login *Login `json:"login,omitempty" yaml:"login,omitempty"`

	// Own is set if an endpoint has credentials of its own, in place of the account's.
	// Username and Secret give them, and are sealed when it is stored.
	Own      bool   `json:"own,omitempty" yaml:"own,omitempty"`
	Username string `json:"username,omitempty" yaml:"username,omitempty"`
	Secret   string `json:"secret,omitempty" yaml:"secret,omitempty"`
}

// ShortKey implements yamlfile.Shorthand.
func (Auth) ShortKey() string { return "type" }

// AuthType is a way of authentication. Those that MCP has too are spelt as in models.AuthType.
type AuthType string

// The ways.
const (
	NoAuth            AuthType = "none"
	TokenAuth         AuthType = "token"
	BasicAuth         AuthType = "basic"
	ClientCredentials AuthType = "client-credentials"
	OAuth             AuthType = "oauth"
	LoginAuth         AuthType = "login"
)
