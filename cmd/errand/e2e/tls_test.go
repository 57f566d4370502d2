package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
)

func TestWithACertificateCookiesAreBoundToTheHost(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	o := harness.New(t, "ERRAND_TLS=cert.pem, key.pem", "ERRAND_URL=https://errand.example.com")
	assertRefusesToServe(t, o, "certificate cannot be loaded")
	for name, block := range map[string]*pem.Block{"cert.pem": {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}, "key.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		require.NoError(t, os.WriteFile(filepath.Join(o.Folder, name), pem.EncodeToMemory(block), 0o600))
	}
	o.Serve()

	for path, status := range map[string]int{"/": http.StatusUnauthorized, "/oauth/client.json": http.StatusOK} {
		response, err := lender.Client().Get(o.Server.URL + path)
		require.NoError(t, err)
		response.Body.Close()
		if assert.Equal(t, status, response.StatusCode); path == "/" {
			assert.Regexp(t, `^__Host-errand_browser=.*HttpOnly; secure; SameSite=Lax`, response.Header.Get("Set-Cookie"))
		}
	}

	// A connector checks that certificate, and the command line relays through it.
	wiki := startWiki(t)
	o.SiteAt(o.Server.URL, "SSL_CERT_FILE=cert.pem").Enrol("plant", wiki.Address)
	o.Set("ERRAND_URL=" + o.URL)
	o.Apply(harness.Workspace(o.Desk.URL))
	o.Apply(wikiBehind(wiki.Address, "[plant]"))
	assert.Contains(t, o.Run("call", "--as", "ana@example.com", "wiki_get_ticket", `{"id":"OPS-7"}`), "Printer on fire")
	o.SiteAt(o.Server.URL).Start("plant", "--allow", wiki.Address).Await("certificate")
}

func TestOnlyATrustedProxySaysWhereASignInCameFrom(t *testing.T) {
	t.Parallel()
	for trusted, want := range map[string]string{"": "127.0.0.1", "127.0.0.1, 10.0.0.0/8": "192.0.2.7"} {
		o := harness.Start(t, "ERRAND_TRUSTED_PROXIES="+trusted)
		request, err := http.NewRequest(http.MethodGet, strings.Replace(strings.TrimSpace(o.Run("link", "--as", "ana@example.com")), o.URL, o.Server.URL, 1), nil)
		require.NoError(t, err)
		request.Header.Set("X-Forwarded-For", "198.51.100.1, 192.0.2.7, 10.0.0.2")
		response, err := http.DefaultTransport.RoundTrip(request)
		require.NoError(t, err)
		response.Body.Close()
		assert.Equal(t, []string{want}, o.Column("SELECT detail FROM audit_events WHERE event = 'session.started'"))
	}
}
