package tunnel

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/yamux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// over returns a session whose far end dials so, and that end's socket.
func over(t *testing.T, dial Dial) (*Session, net.Conn) {
	near, far := net.Pipe()
	go func() { _ = Serve(t.Context(), far, dial) }()
	session := Open(near)
	t.Cleanup(session.Close)
	return session, far
}

// serving is a network with one service.
func serving(serve func(net.Conn)) Dial {
	return func(context.Context, string) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			serve(far)
		}()
		return near, nil
	}
}

func listen(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func dialed(t *testing.T, session *Session) net.Conn {
	conn, err := session.Dial(t.Context(), "db:5432")
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestAnAnswerArrivesWholeAndThenEnds(t *testing.T) {
	answer := bytes.Repeat([]byte("row,"), 1<<19)
	session, _ := over(t, serving(func(conn net.Conn) { _, _ = conn.Write(answer) }))
	relay, _ := over(t, session.Dial)
	for _, way := range []*Session{session, relay} {
		conn := dialed(t, way)
		got, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(answer, got))
		assert.Equal(t, "db:5432", conn.RemoteAddr().String())
	}
}

func TestALostTunnelIsNotTheEndOfAnAnswer(t *testing.T) {
	session, socket := over(t, serving(listen))
	relay, _ := over(t, session.Dial)
	conns := []net.Conn{dialed(t, session), dialed(t, relay)}
	socket.Close()
	for _, conn := range conns {
		_, err := io.ReadAll(conn)
		assert.ErrorIs(t, err, ErrDropped)
	}
	_, err := session.Dial(t.Context(), "db:5432")
	assert.ErrorIs(t, err, ErrDropped)
}

func TestAConnectorThatFallsSilentIsGivenUp(t *testing.T) {
	near, far := net.Pipe()
	go listen(far)
	hasty := config()
	hasty.KeepAliveInterval, hasty.ConnectionWriteTimeout = time.Millisecond, 50*time.Millisecond
	mux, err := yamux.Client(near, hasty)
	require.NoError(t, err)
	session := &Session{mux}
	_, err = session.Dial(t.Context(), "db:5432")
	assert.ErrorIs(t, err, ErrDropped)
	<-session.Done()
}

func TestClosingStopsAServiceThatIsStillSending(t *testing.T) {
	stopped := make(chan struct{})
	session, _ := over(t, serving(func(conn net.Conn) {
		defer close(stopped)
		for err := error(nil); err == nil; {
			_, err = conn.Write(make([]byte, 1<<16))
		}
	}))
	conn := dialed(t, session)
	conn.Close()
	<-stopped
	_, err := conn.Read(make([]byte, 1))
	assert.ErrorIs(t, err, net.ErrClosed)
}

func TestADeadlineLeavesTheConnectionUsable(t *testing.T) {
	session, _ := over(t, serving(func(conn net.Conn) { _, _ = io.Copy(conn, conn) }))
	conn, got := dialed(t, session), make([]byte, 2)
	require.NoError(t, conn.SetReadDeadline(time.Now()))
	_, err := conn.Read(got)
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	require.NoError(t, conn.SetReadDeadline(time.Time{}))
	_, err = conn.Write([]byte("hi"))
	require.NoError(t, err)
	_, err = io.ReadFull(conn, got)
	require.NoError(t, err)
	assert.Equal(t, "hi", string(got))
}

func TestConnectionsAreBounded(t *testing.T) {
	// Connections that are still being made count too, and cost less to hold.
	var asked sync.WaitGroup
	asked.Add(mostStreams)
	session, _ := over(t, func(ctx context.Context, _ string) (net.Conn, error) {
		asked.Done()
		<-ctx.Done()
		return nil, ctx.Err()
	})
	for range mostStreams {
		stream, err := session.mux.OpenStream()
		require.NoError(t, err)
		require.NoError(t, send(stream, request{"db:5432"}))
	}
	asked.Wait()
	_, err := session.Dial(t.Context(), "db:5432")
	assert.Equal(t, &Failure{Reason: Busy}, err)
}

func TestARelayNeedsTheSeedOnBothSides(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	seed := NewSeed()
	for _, same := range []bool{true, false} {
		served := make(chan error)
		go func() {
			conn, err := listener.Accept()
			if err == nil {
				defer conn.Close()
				_, err = Secure(t.Context(), conn, seed, tls.Server)
			}
			served <- err
		}()
		conn, err := net.Dial("tcp", listener.Addr().String())
		require.NoError(t, err)
		_, err = Secure(t.Context(), conn, map[bool][]byte{true: seed, false: NewSeed()}[same], tls.Client)
		assert.Equal(t, []bool{same, same}, []bool{err == nil, <-served == nil})
		conn.Close()
	}
}

func TestTheAllowListRulesOnNameAddressAndPort(t *testing.T) {
	list, err := ParseAllowList("DB.internal:5432, wiki.internal ,10.2.0.0/16:443,")
	require.NoError(t, err)
	for _, c := range []struct {
		host, resolved string
		allowed        bool
	}{
		{"db.internal.", "10.9.0.1:5432", true},
		{"db.internal", "10.9.0.1:22", false},
		{"wiki.internal", "10.9.0.2:22", true},
		{"a.wiki.internal", "10.9.0.2:80", false},
		{"any.internal", "[::ffff:10.2.3.4]:443", true},
		{"any.internal", "10.2.3.4:80", false},
		{"wiki.internal", "169.254.169.254:80", false},
	} {
		assert.Equal(t, c.allowed, list.allows(c.host, netip.MustParseAddrPort(c.resolved)), c)
	}
	for _, bad := range []string{"", " , ", "*", "db:0", "http://db", "10.2.0:80", "HOST:PORT"} {
		_, err := ParseAllowList(bad)
		assert.Error(t, err, bad)
	}
}

func TestOnlyLoopbackDoesWithoutTLS(t *testing.T) {
	for address, taken := range map[string]bool{
		"https://errand.test/": true, "http://127.0.0.1:8080": true, "http://localhost": true, "http://[::1]:80": true,
		"http://errand.test": false, "http://10.0.0.1": false, "errand.test": false, "https://errand.test/chat": false, "https://a:b@errand.test": false,
	} {
		assert.Equal(t, taken, CheckURL(address) == nil, address)
	}
}

func TestANewTokenLeavesTheOldKeyUntilItIsTaken(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "key")
	load := func(token string, wantPending bool) identity {
		id, pending, err := loadIdentity(path, token)
		require.NoError(t, err)
		assert.Equal(t, wantPending, pending)
		return id
	}
	_, _, err := loadIdentity(path, "")
	require.ErrorContains(t, err, "not enrolled")
	first := load("first", true)
	assert.Equal(t, first, load("first", true), "Errand's answer may have been lost")
	require.NoError(t, os.Rename(path+pendingSuffix, path))
	assert.Equal(t, first, load("first", false))
	assert.NotEqual(t, first.Key, load("mistyped", true).Key)
	assert.Equal(t, first, load("", false))
}
