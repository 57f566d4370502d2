// Package peers gives tests the programs that others wrote: npm packages, PostgreSQL and MariaDB.
package peers

import (
	"bufio"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver that creates test databases
	"github.com/stretchr/testify/require"
)

// Missing skips a test for want of a peer, or fails it under CI.
func Missing(t testing.TB, remedy string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(remedy)
	}
	t.Skip(remedy)
}

var folder = sync.OnceValue(func() string {
	module, _ := exec.Command("go", "env", "GOMOD").Output() // without it, every peer is missing
	return filepath.Join(filepath.Dir(string(module)), "cmd", "errand", "e2e", "peers")
})

// Command returns the command line that runs an npm peer's program.
func Command(t testing.TB, program string, args ...string) []string {
	t.Helper()
	installed := filepath.Join(".bin", program)
	return append([]string{nodeWith(t, installed), filepath.Join(folder(), "node_modules", installed)}, args...)
}

// File returns one that an npm peer brings, by its path in node_modules.
func File(t testing.TB, path string) []byte {
	t.Helper()
	name, _, _ := strings.Cut(path, "/")
	nodeWith(t, name)
	content, err := os.ReadFile(filepath.Join(folder(), "node_modules", path))
	require.NoError(t, err)
	return content
}

// nodeWith finds Node.js, given that a path exists in node_modules.
func nodeWith(t testing.TB, installed string) string {
	t.Helper()
	node, err := exec.LookPath("node")
	if _, missing := os.Stat(filepath.Join(folder(), "node_modules", installed)); err != nil || missing != nil {
		Missing(t, "needs Node.js and "+filepath.Base(installed)+": run npm install in cmd/errand/e2e/peers")
	}
	return node
}

// Serve runs an npm peer's server on loopback until the test ends, and returns its base URL.
func Serve(t testing.TB, program string, args ...string) string {
	t.Helper()
	return serve(t, Command(t, program, args...))
}

func serve(t testing.TB, line []string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), line[0], append([]string{"--require", filepath.Join(folder(), "loopback.cjs")}, line[1:]...)...)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	for lines.Scan() {
		if port, ok := strings.CutPrefix(lines.Text(), "peer-port "); ok {
			go func() {
				for lines.Scan() { // a full pipe would stall the peer
					continue
				}
			}()
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatalf("%s ended before it listened", line[1])
	return ""
}

// Postgres returns the URL of an empty database that lasts until the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	server := os.Getenv("TEST_DATABASE_URL")
	if server == "" {
		Missing(t, "needs PostgreSQL: set TEST_DATABASE_URL to a server where tests may create databases")
	}
	address, err := url.Parse(server)
	require.NoError(t, err)
	db, err := sql.Open("pgx", server)
	require.NoError(t, err)
	db.SetMaxIdleConns(0)
	name := "errand_" + strings.ToLower(rand.Text())
	_, err = db.ExecContext(t.Context(), "CREATE DATABASE "+name)
	require.NoError(t, err)
	t.Cleanup(func() {
		_, err := db.Exec("DROP DATABASE " + name + " WITH (FORCE)")
		require.NoError(t, err)
		require.NoError(t, db.Close())
	})
	address.Path = "/" + name
	return address.String()
}

// OnBothDatabases runs a test on SQLite, with an empty URL, and on PostgreSQL.
func OnBothDatabases(t *testing.T, test func(t *testing.T, databaseURL string)) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, "")
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, Postgres(t))
	})
}
