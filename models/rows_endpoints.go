package models

// The kinds of integration.
const (
	MCPKind       = "mcp"
	HTTPKind      = "http"
	MicrosoftKind = "microsoft"
	GoogleKind    = "google"
)

// Endpoint is one operation of a REST API. Its tool derives from it.
type Endpoint struct {
	Row
	IntegrationID ID
	Name          string
	// Definition is JSON.
	Definition string
}

// Import is an OpenAPI document that was read, while its person chooses from it.
type Import struct {
	Row
	// IntegrationID is empty until there is a draft.
	PersonID, IntegrationID ID
	// Summary is JSON, and Packed the operations as compressed JSON.
	Summary string
	Packed  []byte
}

// Login is a call whose answer holds a token.
type Login struct {
	// Tool names the endpoint that is the call. Without one, it is a POST to URL.
	Tool string `json:"tool,omitempty"`
	URL  string `json:"url,omitempty"`
	// Form sends the arguments to URL as a form, and not as JSON.
	Form bool `json:"form,omitempty"`
	// Arguments is a JSON object, in whose texts {username} and {secret} stand for the account's.
	Arguments string `json:"arguments,omitempty"`
	// Token is its path in the answer, "header:NAME" or "cookie:NAME". Without one, the usual names are tried.
	Token string `json:"token,omitempty"`
	// Expiry is the path of its lifetime or its end. Seconds is its lifetime where the answer gives neither.
	Expiry  string `json:"expiry,omitempty"`
	Seconds int    `json:"seconds,omitempty"`
	// Header and Prefix, or Query, say how the token is presented. With none, it is a bearer token.
	Header string `json:"header,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	Query  string `json:"query,omitempty"`
}

// IsZero reports whether there is no login call.
func (l Login) IsZero() bool { return l == Login{} }

// LoginToken is what a login call or a grant of client credentials last gave.
type LoginToken struct {
	Row
	// Lease is held during a login.
	Lease
	IntegrationID ID
	// AccountID is empty if the credentials are a tool's own.
	AccountID ID
	// Tokens is sealed.
	Tokens string
}
