// Package oauth is the client side of OAuth as MCP servers use it: discovery,
// registration, sign-in with PKCE, refresh and revocation.
//
// It keeps nothing. The caller stores a Provider and an App per integration, a
// Request per sign-in and a Token per account, checks the callback's state, and
// lets only one refresh of a token run at a time.
package oauth

import (
	"net/http"
	"time"
)

// Client talks to MCP servers and their issuers.
type Client struct {
	// HTTP applies the egress rules, which alone decide about plain HTTP.
	HTTP *http.Client
}

// Provider is how one server's users sign in.
type Provider struct {
	Issuer string `json:"issuer"`
	// Resource is the server's name for itself, to which tokens are bound.
	Resource     string `json:"resource"`
	AuthorizeURL string `json:"authorize_url"`
	TokenURL     string `json:"token_url"`
	RegisterURL  string `json:"register_url,omitempty"`
	RevokeURL    string `json:"revoke_url,omitempty"`
	UserInfoURL  string `json:"userinfo_url,omitempty"`
	// Scopes are what a first sign-in asks for.
	Scopes []string `json:"scopes,omitempty"`
	// Guessed is set if there was no metadata, and the endpoints are the default ones.
	Guessed bool `json:"guessed,omitempty"`
	// Written is set if an editor entered the endpoints. Issuer is then the token endpoint.
	Written bool `json:"written,omitempty"`

	// ServerScopes are all that the server lists; it may ask for them later.
	ServerScopes []string `json:"server_scopes,omitempty"`
	// ExtraScopes are those for identity and refresh that the issuer lists.
	ExtraScopes    []string `json:"extra_scopes,omitempty"`
	AuthMethods    []string `json:"auth_methods,omitempty"`
	Prompts        []string `json:"prompts,omitempty"`
	TakesDocuments bool     `json:"takes_documents,omitempty"`
	// NamesItself is the issuer's promise to put iss in every callback.
	NamesItself bool   `json:"names_itself,omitempty"`
	Vendor      Vendor `json:"vendor,omitempty"`
}

// Quirks are an editor's settings for a provider that strays from the
// standards. Those of known providers apply without them.
type Quirks struct {
	NoResource    bool `json:"no_resource,omitempty"`
	SkipPKCECheck bool `json:"skip_pkce_check,omitempty"`
	// AuthorizeParams are added to the authorize URL; an empty value takes one
	// out. Those that the protocol rests on cannot be changed.
	AuthorizeParams map[string]string `json:"authorize_params,omitempty"`
	// Scopes replace the ones that the server names.
	Scopes []string `json:"scopes,omitempty"`
}

// App is Errand's client at one issuer.
type App struct {
	ID     string `json:"id"`
	Secret string `json:"secret,omitempty"`
	// AuthMethod may be empty, to have one picked from the issuer's.
	AuthMethod string `json:"auth_method,omitempty"`
	// Issuer must be set, on an entered app too. No other gets the secret.
	Issuer string `json:"issuer"`
	Origin Origin `json:"origin"`
	// Scopes, if any, are the only ones that the issuer registered it for.
	Scopes []string `json:"scopes,omitempty"`
}

// Origin says where an app came from.
type Origin string

// An app is entered by an editor, registered by Errand, or described by Errand's Document.
const (
	Entered      Origin = "entered"
	Registered   Origin = "registered"
	FromDocument Origin = "document"
)

// Self is this installation as an issuer sees it.
type Self struct {
	Name        string `json:"name"`
	RedirectURL string `json:"redirect_url"`
	// DocumentURL serves Document. It is empty if issuers cannot reach it.
	DocumentURL string `json:"document_url,omitempty"`
}

// Request is one attempt to sign in.
type Request struct {
	State string `json:"state"`
	// Verifier is the PKCE secret, as from oauth2.GenerateVerifier.
	Verifier string `json:"verifier"`
	// Scopes are asked for on top of the provider's. To widen a grant, give
	// those it has and those of the challenge.
	Scopes        []string `json:"scopes,omitempty"`
	ChooseAccount bool     `json:"choose_account,omitempty"`
}

// Token is one person's grant.
type Token struct {
	Access  string `json:"access"`
	Refresh string `json:"refresh,omitempty"`
	// Expiry is zero if the issuer names none.
	Expiry   time.Time `json:"expiry,omitzero"`
	Scopes   []string  `json:"scopes,omitempty"`
	Identity Identity  `json:"identity,omitzero"`
}

// Identity is who signed in, as far as the provider tells.
type Identity struct {
	Subject       string `json:"subject,omitempty"`
	Email         string `json:"email,omitempty"`
	Name          string `json:"name,omitempty"`
	EmailVerified bool   `json:"email_verified,omitempty"`
}
