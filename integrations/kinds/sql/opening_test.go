package sql

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/database"
	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/locales"
)

func (c *caller) failure(is error) string {
	c.t.Helper()
	_, err := c.discover()
	require.ErrorIs(c.t, err, is)
	assert.True(c.t, kind.Unrun(err))
	return locales.Of(err).In(locales.English)
}

func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

func TestEachMistakeHasItsOwnWords(t *testing.T) {
	t.Parallel()
	peers.OnBothWarehouses(t, func(t *testing.T, w *peers.Warehouse) {
		login := w.Login("SELECT")
		assert.Regexp(t, "user name or the password.*nobody", callerAt(t, w.URL(), "nobody").failure(kind.ErrUnauthorized))
		assert.Regexp(t, "cannot open the database.*(does not exist|Access denied)", callerAt(t, w.URL()+"x", login).failure(kind.ErrProbeFailed))
		callerAt(t, w.URL(), "").failure(kind.ErrUnauthorized)
	})
}

var engines = []database.Engine{database.PostgreSQL, database.MySQL, database.SQLServer, database.Oracle}

func TestEveryDriverLeavesByTheDialer(t *testing.T) {
	t.Parallel()
	strict, err := egress.New(nil)
	require.NoError(t, err)
	for _, engine := range engines {
		stranger := listen(t, func(net.Conn) {})
		ana := callerAt(t, string(engine)+"://"+stranger+"/erp", `CORP\ana`)
		assert.Contains(t, ana.failure(kind.ErrNotSent), "does not answer as "+engine.Title())
		ana.conn.Dial = strict.Dial
		assert.Contains(t, ana.failure(egress.ErrRefused), "ERRAND_EGRESS_ALLOW="+stranger)

		// A driver that resolved the name itself would never get as far as the dialer.
		ana.conn.URL, ana.conn.Dial = string(engine)+"://erp.invalid:7/erp", func(_ context.Context, _, address string) (net.Conn, error) {
			return nil, errors.New("asked for " + address)
		}
		assert.Contains(t, ana.failure(kind.ErrUnreachable), "asked for erp.invalid:7")
	}
}

func TestAServerThatTalksNonsenseEndsOnlyItsCall(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		for _, nonsense := range []string{"\x00\x08\x00\x00\x02\x00\x00\x00", "\x01\x00\x00\x00\x0a", "HTTP/1.1 400 Bad Request\r\n\r\n"} {
			server := listen(t, func(conn net.Conn) {
				_, _ = io.WriteString(conn, nonsense)
				_ = conn.(*net.TCPConn).CloseWrite()
				_, _ = io.Copy(io.Discard, conn)
			})
			_, err := callerAt(t, string(engine)+"://"+server+"/erp", "ana").discover()
			require.ErrorContains(t, err, server, engine)
		}
	}
}

func TestASilentServerHoldsNoCall(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		ctx, cancel := context.WithCancel(t.Context())
		silent := listen(t, func(net.Conn) {
			cancel()
			<-t.Context().Done()
		})
		_, err := new(Kind).Discover(ctx, callerAt(t, string(engine)+"://"+silent+"/erp", "ana").conn)
		require.ErrorIs(t, err, kind.ErrNotSent, engine)
	}
}

// TestCertificates puts TLS in front of PostgreSQL, as a proxy would.
func TestCertificates(t *testing.T) {
	t.Parallel()
	w, holder := peers.PostgresWarehouse(t), httptest.NewTLSServer(nil)
	holder.Close()
	var offered atomic.Bool
	front := listen(t, func(conn net.Conn) {
		if _, _ = io.ReadFull(conn, make([]byte, 8)); !offered.Load() {
			_, _ = io.WriteString(conn, "N")
			return
		}
		_, _ = io.WriteString(conn, "S")
		secured := tls.Server(conn, &tls.Config{Certificates: holder.TLS.Certificates})
		if behind, err := net.Dial("tcp", w.Server()); err == nil {
			defer behind.Close()
			go func() { _, _ = io.Copy(secured, behind) }()
			_, _ = io.Copy(behind, secured)
		}
	})
	ana := callerAt(t, strings.Replace(w.URL(), w.Server(), front, 1), w.Login("SELECT"))
	ana.conn.Database.Plain = false
	assert.Contains(t, ana.failure(kind.ErrNotSent), "offers no encryption")

	offered.Store(true)
	sum := sha256.Sum256(holder.Certificate().Raw)
	assert.Regexp(t, "unknown authority.*"+hex.EncodeToString(sum[:]), ana.failure(kind.ErrNotSent))
	ana.conn.Database.Certificate = strings.Repeat("ab", 32)
	assert.Contains(t, ana.failure(kind.ErrNotSent), "certificate")
	for _, trusted := range []string{strings.ToUpper(hex.EncodeToString(sum[:])), string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: holder.Certificate().Raw}))} {
		ana.conn.Database.Certificate = trusted
		assert.Contains(t, ana.query("SELECT 7").Text, "[[7]]")
	}
	ana.conn.Keys.Username = ""
	ana.failure(kind.ErrUnauthorized)

	// Oracle begins with TLS, so its driver can be shown a certificate without a database.
	oracle := callerAt(t, "oracle://"+listen(t, func(conn net.Conn) {
		_ = tls.Server(conn, &tls.Config{Certificates: holder.TLS.Certificates}).Handshake()
	})+"/erp", "ana")
	oracle.conn.Database.Plain = false
	assert.Contains(t, oracle.failure(kind.ErrNotSent), "unknown authority")
}

func TestAWriteThatIsCutOffHasNoKnownOutcome(t *testing.T) {
	t.Parallel()
	peers.OnBothWarehouses(t, func(t *testing.T, w *peers.Warehouse) {
		ana, sockets, ended := callerOf(t, w, "ALL"), make(chan net.Conn, 9), make(chan error)
		ana.conn.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
			socket, err := net.Dial(network, address)
			sockets <- socket
			return socket, err
		}
		go func() {
			_, err := new(Kind).Call(t.Context(), ana.conn, ana.tool("execute"), json.RawMessage(withSQL(w.Either("SELECT pg_sleep(500)", "DO SLEEP(500)"))))
			ended <- err
		}()
		require.Eventually(t, func() bool { return running(w, ana, "%leep") == "1" }, time.Minute, 10*time.Millisecond)
		(<-sockets).Close()
		err := <-ended
		require.ErrorContains(t, err, "broke off")
		assert.False(t, kind.Unrun(err))
	})
}
