package sql

import (
	"context"

	"errand/integrations/database"
)

// engine is what differs between makes.
type engine struct {
	// connect signs in through the link's dialer and TLS settings.
	connect func(context.Context, *link) (session, error)
	// answer recognises an error that the server has sent.
	answer func(error) (answer, bool)
	// bind returns what stands for the nth value in a statement, and the value for the driver.
	bind func(n int, v value) (mark string, sent any)
	// reusesMarks is set if one mark can stand in several places.
	reusesMarks bool
	// rights looks at the login. Unless thorough, it need only find what is unchecked.
	rights func(ctx context.Context, l *link, thorough bool) (rights, error)
	// grant makes a login that can only read a database.
	grant func(database string) string
	// tables gives the schema, name and comment of those that fit :pattern. Columns gives, for :owner and
	// :name, each one's name, type, comment, YES or NO for nullable and for primary key, and what it refers to.
	tables, columns string
}

func engineOf(name database.Engine) engine {
	switch name {
	case database.MySQL:
		return mysqlEngine()
	case database.SQLServer:
		return sqlServerEngine()
	case database.Oracle:
		return oracleEngine()
	}
	return postgresEngine()
}

// session is one connection.
type session interface {
	// protect begins the transaction for all reads, which is as read-only as the engine can make it, and is never committed.
	protect(context.Context) error
	// read needs at most so many rows. Once a sink has had enough, the session is only fit to be closed.
	read(ctx context.Context, s bound, most int, into sink) error
	// write commits, and returns the number of rows changed.
	write(context.Context, bound) (int64, error)
	// close also stops a statement that still runs.
	close()
}

// sink takes a result as it arrives.
type sink interface {
	begin(columns []string)
	// add reports whether it wants more.
	add(row []cell) bool
}

// answer is a server's refusal.
type answer struct {
	about trouble
	words string
}

type trouble int

const (
	badStatement trouble = iota
	badLogin
	badDatabase
	timedOut
	// cutOff ends the session, at a point that may be after a commit.
	cutOff
)
