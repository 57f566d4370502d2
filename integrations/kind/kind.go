// Package kind is the seam between Errand and the sorts of system it can call.
package kind

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"time"

	"errand/models"
)

// A Kind speaks one protocol. It gets a ready Conn and never loads an account.
type Kind interface {
	Discover(ctx context.Context, conn Conn) (Offer, error)
	// Call runs a tool. An error means that the outcome is unknown, unless
	// it is ErrNotSent or ErrRefused.
	Call(ctx context.Context, conn Conn, tool Tool, arguments json.RawMessage) (Result, error)
	// Probe runs a read to see whether an account works, and keeps nothing of its result.
	Probe(ctx context.Context, conn Conn, tool Tool, arguments json.RawMessage) error
	// Close ends the sessions and programs that the kind keeps.
	Close()
}

// Registry holds the kinds by the name that an integration gives.
type Registry map[string]Kind

// Conn is how one person reaches one integration with one account.
type Conn struct {
	// Session names the state that may be kept between calls. It differs by
	// person and account, and changes whenever another field does, Token aside.
	Session     string
	Integration string

	URL       string
	Transport Transport
	// Header and Query hold credentials, and go to URL's origin only.
	Header http.Header
	Query  url.Values
	// Token, if set, gives the bearer token for each request to URL's origin.
	// A call uses its own; what the session sends between calls uses the
	// latest. Its error makes the call ErrNotSent.
	Token func(context.Context) (string, error)
	// Keys is set for a REST API or an office suite, whose Header and Query lack the account's secret.
	Keys *Keys
	// Client applies the egress rules and follows no redirect.
	Client *http.Client
	// Dial does so for other protocols than HTTP. It takes the host by name, which a kind must not resolve.
	Dial Dial

	// Database is set for one, whose login is in Keys. NoteRights, if set, hears whether that could write through a query.
	Database   *models.Database
	NoteRights func(ctx context.Context, mayWrite bool)

	// Command is a program to run in place of URL, and Env its settings as NAME=value.
	Command []string
	Env     []string

	// Zone is the caller's, during a call.
	Zone *time.Location

	// ToolsChanged, if set, is called when the source says that its tools have changed.
	ToolsChanged func()
	// Ask, if set, takes the source's questions during a call. Without it, they are declined.
	Ask Asker
}

// Dial opens a connection, as net.Dialer.DialContext does.
type Dial = func(ctx context.Context, network, address string) (net.Conn, error)

// Transport forces one way of reaching a URL. The zero value detects it.
type Transport string

// The transports that can be forced.
const (
	StreamableHTTP Transport = "streamable-http"
	SSE            Transport = "sse"
)
