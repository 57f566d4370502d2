package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"

	"errand/models"
)

func oracleEngine() engine {
	return engine{
		connect: connectOracle, answer: oracleAnswer, tables: oracleTables, columns: oracleColumns,
		bind: func(n int, v value) (string, any) {
			mark := ":" + strconv.Itoa(n)
			switch v.ValueType {
			case models.NumberValue: // the session's decimal mark may be a comma
				_, fraction, _ := strings.Cut(v.text, ".")
				mark, v.text = fmt.Sprintf("(TO_NUMBER(%s) / 1e%d)", mark, len(fraction)), strings.Replace(v.text, ".", "", 1)
			case models.DateValue:
				mark = "TO_DATE(" + mark + ", 'YYYY-MM-DD')"
			}
			return mark, v.plain()
		},
		// A function with a transaction of its own escapes a read-only one, so every right to write is unchecked.
		rights: func(ctx context.Context, l *link, _ bool) (held rights, err error) {
			held.unchecked, err = l.listed(ctx, oracleWrites)
			return held, err
		},
		grant: func(string) string {
			return `CREATE USER errand_reader IDENTIFIED BY "…"; GRANT CREATE SESSION TO errand_reader; GRANT READ ON owner.each_table TO errand_reader;`
		},
	}
}

type oracle struct{ *standard }

func connectOracle(ctx context.Context, l *link) (session, error) {
	// Without a login the driver would not begin. TLS then ends the attempt before the name is sent.
	login := url.UserPassword(cmp.Or(l.conn.Keys.Username, "-"), cmp.Or(l.conn.Keys.Secret, "-"))
	address, options := url.URL{Scheme: "oracle", User: login, Host: l.Server(), Path: "/" + l.Name}, url.Values{"PROGRAM": {"Errand"}, "PREFETCH_ROWS": {"250"}}
	if l.conn.Database.SID {
		address.Path, options["SID"] = "/", []string{l.Name}
	}
	options.Set("SSL", strconv.FormatBool(!l.conn.Database.Plain))
	address.RawQuery = options.Encode()
	connector := ora.NewConnector(address.String()).(*ora.OracleConnector)
	connector.Dialer(l)
	connector.WithTLSConfig(l.tls())
	// The driver would race with itself if the context ended. The link hangs up instead.
	s, err := connectStandard(context.WithoutCancel(ctx), connector, oracleCell)
	return oracle{s}, err
}

func (o oracle) protect(ctx context.Context) error {
	err := o.standard.protect(ctx)
	if err == nil {
		_, err = o.tx.ExecContext(ctx, "SET TRANSACTION READ ONLY")
	}
	return err
}

func (o oracle) read(ctx context.Context, s bound, most int, into sink) error {
	if strings.HasPrefix(strings.TrimSpace(s.sql), "(") { // the driver knows a query by its first word
		s.sql = "SELECT * FROM (" + s.sql + "\n)"
	}
	return o.standard.read(ctx, s, most, into)
}

func oracleCell(typeName string, value any) cell {
	at, isTime := value.(time.Time)
	switch text, isText := value.(string); {
	case isText && typeName == "NUMBER":
		return integerCell(text) // which leaves a fraction exact
	case isTime && strings.Contains(typeName, "TZ"):
		return cell{words, at.Format(zoned)}
	}
	return usualCell(value)
}

func oracleAnswer(err error) (answer, bool) {
	failure, ok := errors.AsType[*network.OracleError](err)
	if !ok {
		return answer{}, false
	}
	return answer{words: strings.TrimSpace(failure.Error()), about: map[int]trouble{
		1017: badLogin, 1045: badLogin, 28000: badLogin, 28001: badLogin,
		12505: badDatabase, 12514: badDatabase,
		28: cutOff, 1012: cutOff, 1033: cutOff, 1034: cutOff, 1089: cutOff, 3113: cutOff, 3114: cutOff, 3135: cutOff,
	}[failure.ErrCode]}, true
}

// What Oracle's own schemas grant to everybody is left aside: no login is without it.
const oracleWrites = `
SELECT name FROM (
  SELECT privilege AS name FROM session_privs
  WHERE privilege NOT IN ('CREATE SESSION', 'SET CONTAINER', 'SELECT ANY TABLE', 'READ ANY TABLE', 'SELECT ANY DICTIONARY')
  UNION ALL SELECT privilege || ' ON ' || table_name FROM (
    SELECT privilege, table_schema, table_name, grantee FROM all_tab_privs UNION ALL SELECT privilege, table_schema, table_name, grantee FROM all_col_privs)
  WHERE privilege NOT IN ('SELECT', 'READ', 'INHERIT PRIVILEGES') AND (grantee = USER OR grantee IN (SELECT role FROM session_roles)
    OR grantee = 'PUBLIC' AND table_schema IN (SELECT username FROM all_users WHERE oracle_maintained = 'N'))
  UNION ALL SELECT 'OWNER OF ' || object_name FROM user_objects WHERE object_type IN ('TABLE', 'FUNCTION', 'PACKAGE', 'TYPE', 'SEQUENCE')
) WHERE ROWNUM <= 4`

const oracleTables = `
SELECT * FROM (
  SELECT t.owner, t.table_name, t.comments FROM all_tab_comments t
  WHERE t.table_name NOT LIKE 'BIN$%' AND t.owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N')
    AND (LOWER(t.owner || '.' || t.table_name) LIKE :pattern ESCAPE '!' OR LOWER(t.comments) LIKE :pattern ESCAPE '!'
      OR (t.owner, t.table_name) IN (SELECT owner, table_name FROM all_col_comments
        WHERE LOWER(column_name) LIKE :pattern ESCAPE '!' OR LOWER(comments) LIKE :pattern ESCAPE '!'))
  ORDER BY CASE WHEN LOWER(t.owner || '.' || t.table_name) LIKE :pattern ESCAPE '!' THEN 0 ELSE 1 END, LENGTH(t.table_name), 1, 2
) WHERE ROWNUM <= 2000`

const oracleColumns = `
SELECT c.column_name, c.data_type || CASE WHEN c.data_type = 'NUMBER' AND c.data_precision IS NOT NULL THEN '(' || c.data_precision || ',' || c.data_scale || ')' END,
  m.comments, DECODE(c.nullable, 'Y', 'YES', 'NO'),
  (SELECT MAX('YES') FROM all_constraints k JOIN all_cons_columns p ON p.owner = k.owner AND p.constraint_name = k.constraint_name
    WHERE k.owner = c.owner AND k.table_name = c.table_name AND k.constraint_type = 'P' AND p.column_name = c.column_name),
  (SELECT MIN(r.owner || '.' || r.table_name || '.' || r.column_name) FROM all_constraints k
    JOIN all_cons_columns p ON p.owner = k.owner AND p.constraint_name = k.constraint_name
    JOIN all_cons_columns r ON r.owner = k.r_owner AND r.constraint_name = k.r_constraint_name AND r.position = p.position
    WHERE k.owner = c.owner AND k.table_name = c.table_name AND k.constraint_type = 'R' AND p.column_name = c.column_name)
FROM all_tab_columns c LEFT JOIN all_col_comments m ON m.owner = c.owner AND m.table_name = c.table_name AND m.column_name = c.column_name
WHERE c.owner = :owner AND c.table_name = :name ORDER BY c.column_id`
