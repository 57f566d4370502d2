// Package oauthfake is a strict stand-in for an OAuth issuer, and a guard that
// puts an MCP server behind it. It refuses what real issuers refuse, in their terms.
//
//	issuer := oauthfake.Start(t, oauthfake.Options{})
//	desk := issuer.Protect(oauthfake.Guard{
//		MCP:        mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find"}, {Name: "close"}}},
//		Scopes:     []string{"read"},
//		ToolScopes: map[string]string{"close": "write"},
//	})
//	…                                               // the client makes an authorize URL
//	callback := issuer.Approve(authorizeURL, "ana") // or Refuse
//	…                                               // the client gets callback, and calls a tool
//	desk.Callers()                                  // ["ana"]
//
// The integration's address is desk.URL. ERRAND_EGRESS_ALLOW needs desk.Address
// and issuer.Address. Any name can sign in: "ana" has that subject, the name
// "Ana" and the verified email ana@example.com. A browser gets a form instead.
//
// To observe: Authorizations, TokenRequests, Registrations, Refreshes,
// Revocations, Grants and Secrets.
//
// To change the issuer: ExpireAccessTokens, EndGrants, ForgetClients, SetApps,
// SetLifetime and RequireAdminConsent.
//
// To break it: SetDown, and for the next token request FailNextToken,
// RefuseNextToken, DropNextToken, HoldTokenBefore and HoldTokenAfter.
package oauthfake
