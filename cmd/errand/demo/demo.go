// Package demo is a sample workspace: a small helpdesk and a calendar, served
// over MCP by this process, and people who use them.
package demo

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"net"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"errand/admin/manifest"
	"errand/cmd/errand/demo/calendar"
	"errand/locales"
)

// Visitor is the person that the demo acts as, unless told otherwise.
const Visitor = "ana@example.com"

//go:embed workspace.yaml
var workspace []byte

// Demo is the running samples, and the workspace that uses them.
type Demo struct {
	Address   string
	Workspace *manifest.File

	routes *http.ServeMux
}

// ServePages answers every other address with Errand's own pages.
func (d *Demo) ServePages(pages http.Handler) { d.routes.Handle("/", pages) }

// Start serves the samples on loopback until the process ends. It keeps their
// data and their address in the folder, so that a card outlives a restart.
func Start(ctx context.Context, folder string) (*Demo, error) {
	routes, issuer := http.NewServeMux(), calendar.New(filepath.Join(folder, "calendar.json"))
	routes.Handle("/mcp", newHelpdesk(filepath.Join(folder, "helpdesk.json")))
	routes.Handle(path.Dir(calendar.Path)+"/", issuer)
	routes.Handle("/.well-known/", issuer)
	address, err := serve(ctx, filepath.Join(folder, "address"), routes)
	if err != nil {
		return nil, locales.E("serve.cannot_listen", "Cause", err)
	}
	demo := &Demo{Address: address, routes: routes}
	demo.Workspace, err = manifest.Read("demo", bytes.NewReader(bytes.ReplaceAll(workspace, []byte("ADDRESS"), []byte(address))))
	return demo, err
}

// serve leaves the address to another demo process that holds it, and takes
// over when that one ends.
func serve(ctx context.Context, addressFile string, helpdesk http.Handler) (string, error) {
	const retry = 50 * time.Millisecond
	server, owner := &http.Server{Handler: helpdesk, ReadHeaderTimeout: time.Minute}, flock.New(addressFile+".lock")
	server.RegisterOnShutdown(func() { _ = owner.Unlock() }) // this also keeps the lock's file from being collected
	for {
		owned, err := owner.TryLock()
		if err != nil {
			return "", err
		}
		stored, _ := os.ReadFile(addressFile) // there is none at the first start
		if owned {
			return listen(server, addressFile, string(stored))
		}
		if len(stored) > 0 {
			go func() {
				if owned, _ := owner.TryLockContext(ctx, retry); owned {
					_, _ = listen(server, addressFile, string(stored)) // a call will say that the helpdesk is down
				}
			}()
			return string(stored), nil
		}
		time.Sleep(retry)
	}
}

func listen(server *http.Server, addressFile, last string) (string, error) {
	const anyPort = "127.0.0.1:0"
	listener, err := net.Listen("tcp", cmp.Or(last, anyPort))
	if err != nil {
		if listener, err = net.Listen("tcp", anyPort); err != nil {
			return "", err
		}
	}
	go server.Serve(listener) //nolint:errcheck // it ends with the process
	return listener.Addr().String(), os.WriteFile(addressFile, []byte(listener.Addr().String()), 0o600)
}
