package sql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"errand/locales"
)

// standard is a session of a driver for database/sql.
type standard struct {
	pool *sql.DB
	conn *sql.Conn
	tx   *sql.Tx
	// cellOf reads a value that is not NULL, given the driver's name for its column's type.
	cellOf func(typeName string, value any) cell
	// beforeWrite, if any, and commit frame a write. Drivers and servers differ in what they commit unasked.
	beforeWrite, commit string
	// running is set while a statement may not have ended.
	running bool
}

func connectStandard(ctx context.Context, connector driver.Connector, cellOf func(string, any) cell) (s *standard, err error) {
	s = &standard{pool: sql.OpenDB(connector), cellOf: cellOf, commit: "COMMIT"}
	if s.conn, err = s.pool.Conn(ctx); err != nil {
		s.pool.Close()
	}
	return s, err
}

func (s *standard) protect(ctx context.Context) (err error) {
	s.tx, err = s.conn.BeginTx(ctx, nil)
	return err
}

func (s *standard) read(ctx context.Context, statement bound, _ int, into sink) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.running = true
	rows, err := s.tx.QueryContext(ctx, statement.sql, statement.values...)
	if err != nil {
		return err
	}
	defer func() {
		if s.running { // or closing would read them all
			cancel()
		}
		rows.Close()
	}()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	names, values, targets := make([]string, len(types)), make([]any, len(types)), make([]any, len(types))
	for at, column := range types {
		names[at], targets[at] = column.Name(), &values[at]
	}
	for into.begin(names); rows.Next(); {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := make([]cell, len(values))
		for at, value := range values {
			if value != nil {
				row[at] = s.cellOf(types[at].DatabaseTypeName(), value)
			}
		}
		if !into.add(row) {
			return nil
		}
	}
	if rows.NextResultSet() { // T-SQL needs nothing between two statements
		return rejection{locales.E("statement.several")}
	}
	s.running = rows.Err() != nil
	return rows.Err()
}

func (s *standard) write(ctx context.Context, statement bound) (int64, error) {
	if s.beforeWrite != "" {
		if _, err := s.conn.ExecContext(ctx, s.beforeWrite); err != nil {
			return 0, err
		}
	}
	s.running = true
	result, err := s.conn.ExecContext(ctx, statement.sql, statement.values...)
	if err == nil {
		_, err = s.conn.ExecContext(ctx, s.commit)
	}
	if err != nil {
		return 0, err
	}
	s.running = false
	return result.RowsAffected()
}

func (s *standard) close() {
	if s.tx != nil {
		_ = s.tx.Rollback() // so does the end of the connection
	}
	s.conn.Close()
	s.pool.Close()
}

// usualCell reads what needs no knowledge of the column. A time gets no zone, as most columns have none.
func usualCell(value any) cell {
	switch value := value.(type) {
	case bool:
		return cell{bare, strconv.FormatBool(value)}
	case int64, uint64:
		return integerCell(fmt.Sprint(value))
	case float32, float64:
		return floatCell(fmt.Sprint(value))
	case []byte:
		return cell{words, "0x" + hex.EncodeToString(value)}
	case time.Time:
		return cell{words, value.Format(zoneless)}
	}
	return cell{words, fmt.Sprint(value)}
}

const (
	zoneless = "2006-01-02 15:04:05.999999999"
	zoned    = zoneless + "-07:00"
)
