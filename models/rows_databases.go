package models

// SQLKind is the kind of an integration that is a database.
const SQLKind = "sql"

// Database is what a database has besides its URL, which names the engine, the host, the port and the database.
type Database struct {
	// Plain is set if it is reached without TLS.
	Plain bool `json:"plain,omitempty"`
	// Certificate is PEM, or the SHA-256 fingerprint of the server's own. Without it, the system's authorities count.
	Certificate string `json:"certificate,omitempty"`
	// SID is set if Oracle's database is named by that, and not by its service.
	SID bool `json:"sid,omitempty"`
	// SavedOnly leaves no tools but the saved queries.
	SavedOnly bool `json:"saved_only,omitempty"`
	// Seconds and Rows limit each statement.
	Seconds int     `json:"seconds"`
	Rows    int     `json:"rows"`
	Queries []Query `json:"queries,omitempty"`
}

// Query is a statement that an editor has saved as a tool.
type Query struct {
	Name        string           `json:"name" yaml:"name"`
	Description string           `json:"description" yaml:"description"`
	SQL         string           `json:"sql" yaml:"sql"`
	Action      bool             `json:"action,omitempty" yaml:"action,omitempty"`
	Parameters  []QueryParameter `json:"parameters,omitempty" yaml:"parameters,omitempty"`
}

// QueryParameter is a value that is bound where a query says :name.
type QueryParameter struct {
	Name        string    `json:"name" yaml:"name"`
	Type        ValueType `json:"type,omitempty" yaml:"type,omitempty" of:"text integer number boolean date"`
	Description string    `json:"description,omitempty" yaml:"description,omitempty"`
	Optional    bool      `json:"optional,omitempty" yaml:"optional,omitempty"`
}

// ShortKey implements yamlfile.Shorthand.
func (QueryParameter) ShortKey() string { return "name" }

// ValueType is the type of a query's parameter.
type ValueType string

// The types.
const (
	TextValue    ValueType = "text"
	IntegerValue ValueType = "integer"
	NumberValue  ValueType = "number"
	BooleanValue ValueType = "boolean"
	DateValue    ValueType = "date"
)

// IsDatabase reports whether the integration is one.
func (i *Integration) IsDatabase() bool { return i.Kind == SQLKind }

// address holds the way in which the server proves itself, as that decides who gets the password as much as its name does.
func (d *Database) address(url string) string {
	switch {
	case d.Plain:
		return "plain+" + url
	case d.Certificate != "":
		return url + "?certificate=" + string(DeriveID(d.Certificate))
	}
	return url
}
