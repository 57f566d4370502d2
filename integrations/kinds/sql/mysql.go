package sql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"errand/integrations/kind"
	"errand/models"
)

func mysqlEngine() engine {
	return engine{
		connect: connectMySQL, answer: mysqlAnswer, rights: mysqlRights, tables: mysqlTables, columns: mysqlColumns,
		bind: func(_ int, v value) (string, any) {
			switch v.ValueType {
			case models.NumberValue:
				return "CAST(? AS " + v.decimal() + ")", v.plain()
			case models.DateValue:
				return "CAST(? AS DATE)", v.plain()
			}
			return "?", v.plain()
		},
		grant: func(database string) string {
			return "CREATE USER errand_reader IDENTIFIED BY '…'; GRANT SELECT, SHOW VIEW ON " + quoted(database, "`", "`") + ".* TO errand_reader;"
		},
	}
}

type mySQL struct {
	*standard
	id uint64
}

func connectMySQL(ctx context.Context, l *link) (session, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DBName, config.User, config.Passwd = "tcp", l.Server(), l.Name, l.conn.Keys.Username, l.conn.Keys.Secret
	config.DialFunc, config.TLS, config.Logger = l.DialContext, l.tls(), &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	m := &mySQL{}
	if m.standard, err = connectStandard(ctx, connector, mysqlCell); err != nil {
		return nil, err
	}
	var version string
	if err = m.conn.QueryRowContext(ctx, "SELECT CONNECTION_ID(), VERSION()").Scan(&m.id, &version); err == nil {
		limit := fmt.Sprintf("max_execution_time = %d", l.limit().Milliseconds())
		if strings.Contains(version, "MariaDB") {
			limit = fmt.Sprintf("max_statement_time = %d", l.conn.Database.Seconds)
		}
		_, err = m.conn.ExecContext(ctx, "SET SESSION "+limit)
	}
	if err != nil {
		m.close()
	}
	return m, err
}

// protect sets the whole session, as DROP TABLE would end a read-only transaction and then run.
func (m *mySQL) protect(ctx context.Context) (err error) {
	if _, err = m.conn.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY"); err == nil {
		m.tx, err = m.conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	}
	return err
}

func (m *mySQL) read(ctx context.Context, s bound, most int, into sink) error {
	if _, err := m.tx.ExecContext(ctx, fmt.Sprintf("SET SESSION sql_select_limit = %d", most)); err != nil {
		return err
	}
	err := m.standard.read(ctx, s, most, into)
	if result, shown := into.(*table); shown && err == nil && !m.running {
		result.warnings, err = m.warnings(ctx)
	}
	return m.settled(err)
}

// warnings are all that tells of a GROUP_CONCAT or a recursion that the server has cut short.
func (m *mySQL) warnings(ctx context.Context) (warnings []string, err error) {
	const most = 3
	var rows textRows
	err = m.standard.read(ctx, bound{sql: "SHOW WARNINGS"}, 0, &rows)
	for _, row := range rows {
		if words := kind.Excerpt(row[2]); row[0] != "Note" && len(warnings) < most && !slices.Contains(warnings, words) {
			warnings = append(warnings, words)
		}
	}
	return warnings, err
}

func (m *mySQL) write(ctx context.Context, s bound) (int64, error) {
	count, err := m.standard.write(ctx, s)
	return count, m.settled(err)
}

// settled notes that a statement which the server has refused needs no stopping.
func (m *mySQL) settled(err error) error {
	if _, answered := mysqlAnswer(err); answered {
		m.running = false
	}
	return err
}

// close needs a second connection, as the server works on when the first is gone.
func (m *mySQL) close() {
	if m.running {
		ctx, cancel := context.WithTimeout(context.Background(), parting)
		defer cancel()
		_, _ = m.pool.ExecContext(ctx, fmt.Sprintf("KILL %d", m.id)) // it may have ended by now
	}
	m.standard.close()
}

func mysqlCell(typeName string, value any) cell {
	raw, isBytes := value.([]byte)
	switch {
	case !isBytes, strings.HasSuffix(typeName, "BINARY"), strings.HasSuffix(typeName, "BLOB"), typeName == "BIT", typeName == "GEOMETRY", typeName == "VECTOR":
		return usualCell(value)
	case typeName == "DECIMAL", strings.HasSuffix(typeName, "INT"):
		return cell{exact, string(raw)}
	}
	return cell{words, string(raw)}
}

func mysqlAnswer(err error) (answer, bool) {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return answer{}, false
	}
	return answer{words: failure.Message, about: map[uint16]trouble{
		1045: badLogin, 1698: badLogin, 1862: badLogin, 3118: badLogin, 4151: badLogin,
		1044: badDatabase, 1049: badDatabase,
		1969: timedOut, 3024: timedOut,
		1053: cutOff, 1927: cutOff,
	}[failure.Number]}, true
}

var (
	mysqlGrant = regexp.MustCompile(`^GRANT ([A-Z].*?) ON (\S+)`)
	inBrackets = regexp.MustCompile(` \(.*?\)`)
	// These reach past a read-only session: to files, or to the server's settings.
	mysqlUnchecked = regexp.MustCompile(`^(ALL PRIVILEGES|SUPER|FILE|.*ADMIN)$`)
	mysqlHarmless  = []string{"USAGE", "SELECT", "SHOW VIEW", "SHOW DATABASES", "PROCESS"}
)

// mysqlRights reads SHOW GRANTS, which alone includes the active roles. A SELECT cannot switch to another.
func mysqlRights(ctx context.Context, l *link, _ bool) (rights, error) {
	rows, err := l.texts(ctx, "SHOW GRANTS", nil)
	var stopped, unchecked []string
	for _, row := range rows {
		grant := mysqlGrant.FindStringSubmatch(inBrackets.ReplaceAllString(row[0], ""))
		if grant == nil {
			continue
		}
		for right := range strings.SplitSeq(grant[1], ",") {
			if right = strings.TrimSpace(right); grant[2] == "*.*" && mysqlUnchecked.MatchString(right) {
				unchecked = append(unchecked, right+" ON *.*")
			} else if !slices.Contains(mysqlHarmless, right) {
				stopped = append(stopped, right+" ON "+grant[2])
			}
		}
	}
	return rights{some(stopped), some(unchecked)}, err
}

const mysqlTables = `
SELECT table_schema, table_name, IF(table_type = 'VIEW', '', table_comment) FROM information_schema.tables
WHERE table_schema = DATABASE() AND (LOWER(CONCAT(table_schema, '.', table_name, ' ', table_comment)) LIKE :pattern ESCAPE '!'
  OR table_name IN (SELECT table_name FROM information_schema.columns
    WHERE table_schema = DATABASE() AND LOWER(CONCAT(column_name, ' ', column_comment)) LIKE :pattern ESCAPE '!'))
ORDER BY LOWER(CONCAT(table_schema, '.', table_name)) LIKE :pattern ESCAPE '!' DESC, LENGTH(table_name), 2 LIMIT 2000`

const mysqlColumns = `
SELECT c.column_name, CAST(c.column_type AS CHAR), CAST(c.column_comment AS CHAR), c.is_nullable, IF(c.column_key = 'PRI', 'YES', 'NO'),
  (SELECT MIN(CONCAT(k.referenced_table_name, '.', k.referenced_column_name)) FROM information_schema.key_column_usage k
    WHERE k.table_schema = :owner AND k.table_name = :name AND k.column_name = c.column_name)
FROM information_schema.columns c WHERE c.table_schema = :owner AND c.table_name = :name ORDER BY c.ordinal_position`
