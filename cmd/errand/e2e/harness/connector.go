package harness

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
)

var buildConnector = sync.OnceValues(func() (string, error) { return compile("errand-connector") })

// Connector is a running errand-connector.
type Connector struct {
	*Process
	said transcript
}

// Site is where connectors run.
type Site struct {
	office *Office
	url    string
	prefix []string
	env    []string
}

// SiteAt returns this machine, from which connectors dial an address. Settings are NAME=value.
func (o *Office) SiteAt(url string, settings ...string) Site {
	return Site{office: o, url: url, env: settings}
}

// SiteIn returns a network from which connectors reach the public address alone, over TLS.
func (o *Office) SiteIn(network *peers.Network) Site {
	t := o.t
	public, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	form := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(network.Gateway)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, form, form, public, key)
	require.NoError(t, err)
	trusted := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))

	front := httptest.NewUnstartedServer(Proxy(func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(o.URL, "://") }))
	require.NoError(t, front.Listener.Close())
	front.Listener, err = net.Listen("tcp", network.Gateway+":0")
	require.NoError(t, err)
	front.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	front.StartTLS()
	t.Cleanup(front.Close)
	return Site{o, front.URL, network.Prefix(), []string{"SSL_CERT_FILE=" + trusted}}
}

// Start runs a connector with a key file of that name.
func (s Site) Start(name string, flags ...string) *Connector {
	o := s.office
	o.t.Helper()
	binary, err := buildConnector()
	require.NoError(o.t, err)
	line := slices.Concat(s.prefix, []string{binary, "--url", s.url, "--key-file", name + ".key"}, flags)
	c := &Connector{Process: &Process{office: o, cmd: exec.Command(line[0], line[1:]...)}}
	c.cmd.Dir, c.cmd.Env, c.cmd.Stderr = o.Folder, append([]string{"GORACE=atexit_sleep_ms=0"}, s.env...), io.MultiWriter(&c.said, &o.log)
	c.start()
	return c
}

// Enrol starts a connector with a new token, and returns once it is connected.
func (s Site) Enrol(name, allow string) *Connector {
	s.office.t.Helper()
	c := s.Start(name, "--allow", allow, "--token", strings.TrimSpace(s.office.Run("connector", "token", name)))
	c.Await("Connected to")
	s.office.AwaitTunnels(name, 1)
	return c
}

// AwaitTunnels returns once a connector has so many.
func (o *Office) AwaitTunnels(name string, count int) {
	o.t.Helper()
	o.Await("the tunnels of "+name, func() bool { return len(o.Column("SELECT id FROM tunnels WHERE connector = $1", name)) == count })
}

// Await returns once the connector has said something.
func (c *Connector) Await(words string) {
	c.office.t.Helper()
	c.office.Await("the connector to say "+words, func() bool { return strings.Contains(c.said.String(), words) })
}
