package oauth_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp"
	"errand/integrations/oauth"
)

// The conformance suite starts the test binary as its client, with the server's URL as the last argument.
func TestMain(m *testing.M) {
	if os.Getenv("MCP_CONFORMANCE_SCENARIO") == "" {
		os.Exit(m.Run())
	}
	if err := drive(context.Background(), os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

const maxSignIns = 3

// The suite expects this document's address, and never fetches it.
var conformanceSelf = oauth.Self{RedirectURL: redirectURL, DocumentURL: "https://conformance-test.local/client-metadata.json"}

// A driver stands in for the store and for the person. It never looks at the scenario's name.
type driver struct {
	client oauth.Client
	server string
	app    oauth.App
	token  oauth.Token
}

func drive(ctx context.Context, server string) error {
	guard, err := egress.New([]string{"localhost", "127.0.0.1"})
	if err != nil {
		return err
	}
	d := &driver{client: oauth.Client{HTTP: guard.Client()}, server: server}
	for signIns := 0; ; signIns++ {
		err := d.useTools(ctx)
		refusal, challenged := errors.AsType[*kind.ChallengeError](err)
		if !challenged || signIns == maxSignIns {
			return err
		}
		if err := d.signIn(ctx, oauth.ParseChallenge(refusal.Challenges)); err != nil {
			return err
		}
	}
}

func (d *driver) useTools(ctx context.Context) error {
	k := mcp.New(mcp.Options{})
	defer k.Close()
	conn := kind.Conn{URL: d.server, Client: d.client.HTTP}
	if access := d.token.Access; access != "" {
		conn.Token = func(context.Context) (string, error) { return access, nil }
	}
	if _, err := k.Discover(ctx, conn); err != nil {
		return err
	}
	_, err := k.Call(ctx, conn, kind.Tool{Name: "test-tool"}, nil)
	return err
}

func (d *driver) signIn(ctx context.Context, challenge oauth.Challenge) error {
	p, err := d.client.Discover(ctx, d.server, challenge, oauth.Quirks{})
	if err != nil {
		return err
	}
	if d.app.Issuer != p.Issuer {
		if d.app, err = d.appAt(ctx, p); err != nil {
			return err
		}
	}
	request := newRequest(append(d.token.Scopes, strings.Fields(challenge.Scope)...)...)
	page, err := d.client.HTTP.Get(oauth.AuthorizeURL(p, d.app, conformanceSelf, oauth.Quirks{}, request))
	if err != nil {
		return err
	}
	defer page.Body.Close()
	callback, err := page.Location()
	if err != nil {
		return err
	}
	code, err := oauth.CheckCallback(p, callback.Query())
	if err != nil {
		return err
	}
	d.token, err = d.client.Exchange(ctx, p, d.app, conformanceSelf, oauth.Quirks{}, request, code)
	return err
}

// appAt enters an app if the scenario gives one, as an editor would.
func (d *driver) appAt(ctx context.Context, p oauth.Provider) (oauth.App, error) {
	var given struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
	}
	if json.Unmarshal([]byte(os.Getenv("MCP_CONFORMANCE_CONTEXT")), &given) == nil && given.ID != "" {
		return oauth.App{ID: given.ID, Secret: given.Secret, Issuer: p.Issuer, Origin: oauth.Entered}, nil
	}
	return d.client.Enrol(ctx, p, conformanceSelf)
}
