package peers

import (
	"crypto/rand"
	"database/sql"
	"io"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// Password is that of every login that a Warehouse makes.
const Password = "pa55 w/rd:@'"

// Warehouse is an empty database that lasts until the test ends, to be used as a tool.
type Warehouse struct {
	// Engine is its template's id.
	Engine, Name string
	// Port is on 127.0.0.1, wherever the server itself listens.
	Port int
	// Admin may do anything.
	Admin *sql.DB
	t     testing.TB
}

// PostgresWarehouse makes one on the server that Postgres uses.
func PostgresWarehouse(t testing.TB) *Warehouse {
	t.Helper()
	address := Postgres(t)
	config, err := pgconn.ParseConfig(address)
	require.NoError(t, err)
	network, server := pgconn.NetworkAddress(config.Host, config.Port)
	return newWarehouse(t, "postgresql", config.Database, open(t, "pgx", address), network, server)
}

// MariaDBWarehouse makes one on the server that TEST_MARIADB names.
func MariaDBWarehouse(t testing.TB) *Warehouse {
	t.Helper()
	if os.Getenv("TEST_MARIADB") == "" {
		Missing(t, "needs MariaDB: set TEST_MARIADB to a login that may do anything, such as root@tcp(127.0.0.1:3306)/")
	}
	config, err := mysql.ParseDSN(os.Getenv("TEST_MARIADB"))
	require.NoError(t, err)
	server := open(t, "mysql", config.FormatDSN())
	config.DBName, config.MultiStatements = "errand"+strings.ToLower(rand.Text()), true
	_, err = server.Exec("CREATE DATABASE " + config.DBName + " CHARACTER SET utf8mb4")
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := server.Exec("DROP DATABASE " + config.DBName)
		require.NoError(t, err)
	})
	return newWarehouse(t, "mysql", config.DBName, open(t, "mysql", config.FormatDSN()), config.Net, config.Addr)
}

// OnBothWarehouses runs a test on PostgreSQL and on MariaDB.
func OnBothWarehouses(t *testing.T, test func(*testing.T, *Warehouse)) {
	for name, start := range map[string]func(testing.TB) *Warehouse{"postgresql": PostgresWarehouse, "mariadb": MariaDBWarehouse} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

func open(t testing.TB, driver, address string) *sql.DB {
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// newWarehouse relays a port to the server, which may have only a Unix socket.
func newWarehouse(t testing.TB, engine, name string, admin *sql.DB, network, server string) *Warehouse {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, network, server)
		}
	}()
	return &Warehouse{Engine: engine, Name: name, Port: listener.Addr().(*net.TCPAddr).Port, Admin: admin, t: t}
}

func relay(client net.Conn, network, address string) {
	defer client.Close()
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // either side may hang up
	}()
	_, _ = io.Copy(client, server)
}

// Server returns its host and port.
func (w *Warehouse) Server() string { return "127.0.0.1:" + strconv.Itoa(w.Port) }

// URL returns it as an integration stores it.
func (w *Warehouse) URL() string {
	return (&url.URL{Scheme: w.Engine, Host: w.Server(), Path: "/" + w.Name}).String()
}

// Either returns the first for PostgreSQL, and the second for MariaDB.
func (w *Warehouse) Either(postgres, mariaDB string) string {
	if w.Engine == "postgresql" {
		return postgres
	}
	return mariaDB
}

// Exec runs statements as the admin.
func (w *Warehouse) Exec(statements string) {
	w.t.Helper()
	_, err := w.Admin.Exec(statements)
	require.NoError(w.t, err)
}

// Value returns a query's only value, as the admin sees it.
func (w *Warehouse) Value(query string) (value string) {
	w.t.Helper()
	require.NoError(w.t, w.Admin.QueryRow(query).Scan(&value))
	return value
}

// Login makes one with rights, such as SELECT or ALL, on the tables that there are.
func (w *Warehouse) Login(rights string) string {
	w.t.Helper()
	name := "login" + strings.ToLower(rand.Text())
	fill := strings.NewReplacer("NAME", name, "RIGHTS", rights, "SECRET", strings.ReplaceAll(Password, "'", "''")).Replace
	w.Exec(fill(w.Either(
		"CREATE ROLE NAME LOGIN PASSWORD 'SECRET'; GRANT RIGHTS ON ALL TABLES IN SCHEMA public TO NAME",
		"CREATE USER NAME IDENTIFIED BY 'SECRET'; GRANT RIGHTS ON "+w.Name+".* TO NAME")))
	w.t.Cleanup(func() { w.Exec(fill(w.Either("DROP OWNED BY NAME; DROP ROLE NAME", "DROP USER NAME"))) })
	return name
}

// Empower makes a login a superuser.
func (w *Warehouse) Empower(login string) {
	w.t.Helper()
	w.Exec(w.Either("ALTER ROLE "+login+" SUPERUSER", "GRANT ALL ON *.* TO "+login))
}
