package openapi

import (
	"cmp"
	"slices"

	"errand/integrations/rest"
	"errand/models"
)

// Proposal is a way of authentication that a document suggests.
type Proposal struct {
	rest.Auth
	// Scheme is the document's name for it, and Help what the document says about it.
	Scheme, Help string
	// Also are further keys that must travel with it, for each account to give.
	Also []models.Parameter
	uses int
	// guessed marks a token that is offered in place of OAuth.
	guessed bool
}

// Proposed returns the likeliest way. It has the others' settings too, for a form that offers them all.
func (d *Document) Proposed() (auth rest.Auth) {
	for _, p := range d.Auth {
		if auth.Header+auth.Query == "" {
			auth.Header, auth.Prefix, auth.Query = p.Header, p.Prefix, p.Query
		}
		if auth.TokenURL == "" {
			auth.TokenURL, auth.Scopes = p.TokenURL, p.Scopes
		}
		auth.Type, auth.AuthorizeURL = cmp.Or(auth.Type, p.Type), cmp.Or(auth.AuthorizeURL, p.AuthorizeURL)
	}
	auth.Type = cmp.Or(auth.Type, rest.NoAuth)
	return auth
}

// KeysBeside returns the further keys that a way of authentication needs.
func (d *Document) KeysBeside(chosen models.Auth) []models.Parameter {
	for _, p := range d.Auth {
		if auth := p.Stored(); auth.Type == chosen.Type && auth.Header == chosen.Header && auth.Query == chosen.Query {
			return p.Also
		}
	}
	return nil
}

// Narrow proposes only the scopes that the chosen operations need.
func (d *Document) Narrow(chosen []rest.Endpoint) {
	needs := map[string][]string{}
	for _, op := range d.Operations {
		needs[op.Operation] = op.Scopes
	}
	var scopes []string
	for _, e := range chosen {
		scopes = append(scopes, needs[e.Operation]...)
	}
	scopes = slices.Compact(slices.Sorted(slices.Values(scopes)))
	for i, p := range d.Auth {
		if p.TokenURL != "" {
			d.Auth[i].Scopes = scopes[:min(len(scopes), maxScopes)]
		}
	}
}
