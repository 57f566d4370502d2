// Package calendar is the demo's sample calendar: an MCP server behind an OAuth
// issuer of its own. Anyone may sign in as either sample user, so it belongs on
// loopback. It plays somebody else's system, so its words are not Errand's.
package calendar

import (
	"encoding/json"
	"net/http"
	"time"
)

// Path is the calendar's MCP endpoint.
const Path = issuerPath + "/mcp"

const (
	// The issuer has a path, so that its metadata says nothing about other
	// servers at the same origin.
	issuerPath           = "/calendar"
	resourceMetadataPath = "/.well-known/oauth-protected-resource" + Path
	maxBodyBytes         = 64 << 10
)

type provider struct {
	store *store
	now   func() time.Time
}

// New returns the calendar and its issuer, to be mounted at the root of a
// server. Clients, grants and events are kept in stateFile.
func New(stateFile string) http.Handler {
	return provider{store: &store{path: stateFile}, now: time.Now}.routes()
}

func (p provider) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+resourceMetadataPath, describeResource)
	routes.HandleFunc("GET /.well-known/oauth-authorization-server"+issuerPath, describeIssuer)
	routes.HandleFunc("POST "+issuerPath+"/register", p.register)
	routes.HandleFunc("GET "+issuerPath+"/authorize", p.authorize)
	routes.Handle("POST "+issuerPath+"/authorize", http.NewCrossOriginProtection().Handler(http.HandlerFunc(p.authorize)))
	routes.HandleFunc("POST "+issuerPath+"/token", p.token)
	routes.HandleFunc("POST "+issuerPath+"/revoke", p.revoke)
	routes.Handle(issuerPath+"/userinfo", p.signedIn(http.HandlerFunc(describeUser)))
	routes.Handle(Path, p.signedIn(p.tools()))
	return http.MaxBytesHandler(routes, maxBodyBytes)
}

func origin(r *http.Request) string { return "http://" + r.Host }

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client has gone
}
