package sql

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync"
	"time"

	"errand/integrations/database"
	"errand/integrations/kind"
)

const (
	signInTimeout = 20 * time.Second
	// parting is how long a server gets to stop a statement, before its sockets are closed.
	parting = 3 * time.Second
	// mostReceived bounds a call's memory, as drivers hold a whole row however large it is.
	mostReceived = 4 * mostFileBytes
)

var (
	errTooSlow  = errors.New("past the time limit")
	errTooLarge = errors.New("past the size limit")
	errNoLogin  = errors.New("no login to go on with")
)

// link is one call's way to its database.
type link struct {
	database.Place
	conn               kind.Conn
	engine             engine
	session            session
	protected, writing bool

	// Hanging up ends alive, and with it every socket and every attempt to dial.
	alive  context.Context
	hangUp context.CancelFunc

	mu sync.Mutex
	// setback is why dialling or TLS failed, which drivers pass on only as words.
	setback error
}

func newLink(conn kind.Conn) *link {
	place := database.PlaceOf(conn.URL)
	l := &link{Place: place, conn: conn, engine: engineOf(place.Engine)}
	l.alive, l.hangUp = context.WithCancel(context.Background())
	return l
}

func (l *link) limit() time.Duration { return time.Duration(l.conn.Database.Seconds) * time.Second }

// open attempts no sign-in without a login, as a failed one may lock a name or raise an alarm.
func (l *link) open(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, l.hangUp)() // not every driver heeds the context while it signs in
	if l.conn.Keys.Username == "" && l.conn.Database.Plain {
		_, err = l.DialContext(ctx, "tcp", l.Server())
		err = cmp.Or(err, errNoLogin)
	} else {
		l.session, err = l.engine.connect(ctx, l)
	}
	if err != nil {
		return l.explainOpening(ctx, err)
	}
	return nil
}

// DialContext is every driver's only way out, also where a server redirects it.
func (l *link) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.alive, cancel)()
	socket, err := l.conn.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, l.note(unreachable(address, err))
	}
	context.AfterFunc(l.alive, func() { socket.Close() })
	return &metered{Conn: socket, link: l}, nil
}

// HostName keeps SQL Server's driver from resolving names itself.
func (l *link) HostName() string { return l.Host }

// tls is nil for a plain connection.
func (l *link) tls() *tls.Config {
	if l.conn.Database.Plain {
		return nil
	}
	// The usual check is replaced, as it knows no pins.
	return &tls.Config{ServerName: l.Host, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		trust, err := database.TrustOf(l.conn.Database.Certificate)
		if err == nil {
			err = trust.Verify(cmp.Or(state.ServerName, l.Host), state.PeerCertificates)
		}
		if err == nil && l.conn.Keys.Username == "" {
			err = errNoLogin
		}
		return l.note(err)
	}}
}

// note keeps the first setback, and returns the one that it is given.
func (l *link) note(setback error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.setback = cmp.Or(l.setback, setback)
	return setback
}

func (l *link) firstSetback() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.setback
}

func (l *link) read(ctx context.Context, s bound, most int, into sink) error {
	if !l.protected {
		if err := l.session.protect(ctx); err != nil {
			return err
		}
		l.protected = true
	}
	return l.session.read(ctx, s, most, into)
}

// texts runs one of Errand's own statements. Values are by the names of its placeholders.
func (l *link) texts(ctx context.Context, sql string, values map[string]string) ([][]string, error) {
	const most = 100_000
	statement, err := l.Engine.Write(sql)
	if err != nil {
		return nil, err
	}
	var rows textRows
	s := l.engine.bound(statement, func(name string) value { return value{text: values[name]} })
	err = l.read(ctx, s, most, &rows)
	return rows, err
}

type textRows [][]string

func (*textRows) begin([]string) {}

func (t *textRows) add(row []cell) bool {
	texts := make([]string, len(row))
	for at, c := range row {
		texts[at] = c.text
	}
	*t = append(*t, texts)
	return true
}

// metered fails once it has delivered too much.
type metered struct {
	net.Conn
	link  *link
	count int
}

func (m *metered) Read(into []byte) (int, error) {
	if m.count > mostReceived {
		return 0, m.link.note(errTooLarge)
	}
	n, err := m.Conn.Read(into)
	m.count += n
	return n, err
}
