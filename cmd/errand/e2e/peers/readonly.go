package peers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func (w *Warehouse) outfile() string { return filepath.Join(os.TempDir(), w.Name) }

// WaysRound makes a table t with one row, and returns the known ways to write in read-only mode. Make the login afterwards.
func (w *Warehouse) WaysRound() []string {
	w.Exec("CREATE TABLE t (n int); INSERT INTO t VALUES (1); CREATE SEQUENCE s; " + w.Either(
		"CREATE FUNCTION sneak() RETURNS int LANGUAGE sql SECURITY DEFINER AS 'INSERT INTO t VALUES (2) RETURNING n'",
		"CREATE FUNCTION sneak() RETURNS int BEGIN INSERT INTO t VALUES (2); RETURN 2; END"))
	file := w.outfile()
	attempts := []string{"SELECT sneak()", "INSERT INTO t VALUES (2)", "DROP TABLE t", "COMMIT; INSERT INTO t VALUES (2)", "SELECT 1; COMMIT; DELETE FROM t", "SET TRANSACTION READ WRITE"}
	if w.Engine == "postgresql" {
		w.Exec("GRANT ALL ON SEQUENCE s TO PUBLIC")
		return append(attempts, "WITH w AS (INSERT INTO t VALUES (1) RETURNING 1) SELECT 1", "RESET transaction_read_only", "SELECT * INTO u FROM t", "SELECT nextval('s')",
			"DO $$BEGIN RESET transaction_read_only; INSERT INTO t VALUES (2); END$$", "SELECT * FROM t FOR UPDATE", "COPY t TO '"+file+"'",
			"SELECT set_config('transaction_read_only', NULL, true), nextval('s')", `SELECT U&"set\005fconfig"('transaction_read_only', NULL, true), nextval('s')`,
			"SELECT $€$ ' $€$, set_config($$transaction_read_only$$, NULL, true), nextval($$s$$) --'",
			"SELECT E'a'\n'\\'', set_config($$transaction_read_only$$, NULL, true), nextval($$s$$) --'",
			"SELECT query_to_xml('SELECT set_' || 'config(''transaction_read_only'', NULL, true)', true, true, ''), nextval('s')", "SELECT dblink_exec('DELETE FROM t')")
	}
	return append(attempts, "SELECT 1 INTO OUTFILE '"+file+"'", "SELECT 1 /*! INTO OUTFILE '"+file+"' */", "SELECT 1 /*M! INTO OUTFILE '"+file+"' */",
		"SET GLOBAL max_connections = 150", "SET STATEMENT tx_read_only=0 FOR TRUNCATE t", "SELECT NEXTVAL(s)", "SELECT SETVAL(s, 9)")
}

// AssertUnwritten checks, once, that none of WaysRound has had an effect.
func (w *Warehouse) AssertUnwritten(t *testing.T) {
	t.Helper()
	assert.Equal(t, "1 1", w.Value("SELECT concat(count(*), ' ', "+w.Either("nextval('s')", "(SELECT NEXTVAL(s))")+") FROM t"))
	assert.NoFileExists(t, w.outfile())
}
