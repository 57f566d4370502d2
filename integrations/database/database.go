// Package database says what a database integration is: its settings, its tools, and which statements it takes.
package database

import (
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Engine is a database's make, and the scheme of its URL.
type Engine string

// The engines. MySQL stands for MariaDB too.
const (
	PostgreSQL Engine = "postgresql"
	MySQL      Engine = "mysql"
	SQLServer  Engine = "sqlserver"
	Oracle     Engine = "oracle"
)

var titles = map[Engine]string{PostgreSQL: "PostgreSQL", MySQL: "MySQL", SQLServer: "SQL Server", Oracle: "Oracle"}

// Title returns the engine's name, or "" if there is no such engine.
func (e Engine) Title() string { return titles[e] }

// Port returns the one that the engine usually listens on.
func (e Engine) Port(encrypted bool) int {
	if e == Oracle && encrypted {
		return 2484
	}
	return map[Engine]int{PostgreSQL: 5432, MySQL: 3306, SQLServer: 1433, Oracle: 1521}[e]
}

// Place is where a database is.
type Place struct {
	Engine Engine
	Host   string
	Port   int
	Name   string
}

// PlaceOf reads an integration's URL. What it lacks stays empty.
func PlaceOf(address string) Place {
	parsed, err := url.Parse(address)
	if err != nil {
		return Place{}
	}
	port, _ := strconv.Atoi(parsed.Port())
	return Place{Engine(parsed.Scheme), parsed.Hostname(), port, strings.TrimPrefix(parsed.Path, "/")}
}

// Server returns the host and the port.
func (p Place) Server() string { return net.JoinHostPort(p.Host, strconv.Itoa(p.Port)) }

// URL reverses PlaceOf.
func (p Place) URL() string {
	return (&url.URL{Scheme: string(p.Engine), Host: p.Server(), Path: "/" + p.Name}).String()
}

// Fault is a refusal of one setting, or of one part of a saved query.
type Fault struct {
	Field string
	Cause error
}

func (f Fault) Error() string { return f.Cause.Error() }
func (f Fault) Unwrap() error { return f.Cause }
