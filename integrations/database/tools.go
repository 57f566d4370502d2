package database

import (
	"encoding/json"
	"fmt"

	"github.com/tidwall/sjson"

	"errand/integrations/kind"
	"errand/locales"
	"errand/models"
)

// The tools of free SQL.
const (
	SchemaTool  = "schema"
	QueryTool   = "query"
	ExecuteTool = "execute"
)

// Tools returns those that a connection's settings make.
func Tools(c models.Connection) (tools []kind.Tool) {
	engine := PlaceOf(c.URL).Engine.Title()
	takesSQL := func(about string) json.RawMessage {
		return schemaOf(models.QueryParameter{Name: "sql", Type: models.TextValue, Description: about})
	}
	if !c.Database.SavedOnly {
		tools = []kind.Tool{{
			Name: SchemaTool, Title: locales.English.T("dbtool.schema"), TitleID: "dbtool.schema", ReadOnly: true, Inward: true,
			Description: "Lists the database's tables and views with their columns, keys and comments. Use it before you write SQL.",
			Schema: schemaOf(models.QueryParameter{
				Name: "search", Type: models.TextValue, Optional: true, Description: "A table's name, or a few words to look for in the names and comments of tables and columns.",
			}),
		}, {
			Name: QueryTool, Title: locales.English.T("dbtool.query"), TitleID: "dbtool.query", ReadOnly: true, Inward: true, ByLogin: true,
			Description: fmt.Sprintf("Runs one SELECT or WITH statement on the %s database, and returns its rows. "+
				"A large result comes as its first rows and a CSV file, so count and sum in SQL. Decimals and large integers come as strings.", engine),
			Schema: takesSQL("One statement in " + engine + "'s dialect."),
		}, {
			Name: ExecuteTool, Title: locales.English.T("dbtool.execute"), TitleID: "dbtool.execute", OptIn: true,
			Description: fmt.Sprintf("Runs one statement that changes the %s database, and commits it. Returns how many rows it changed.", engine),
			Schema:      takesSQL("One statement in " + engine + "'s dialect, such as an INSERT, UPDATE or DELETE."),
		}}
	}
	for _, q := range c.Database.Queries {
		definition, _ := json.Marshal(q) // plain data always encodes
		tools = append(tools, kind.Tool{Name: q.Name, Description: q.Description, Schema: schemaOf(q.Parameters...), ReadOnly: !q.Action, Inward: !q.Action, Endpoint: definition})
	}
	return tools
}

type property struct {
	Type        string `json:"type"`
	Format      string `json:"format,omitempty"`
	Description string `json:"description,omitempty"`
}

// schemaOf keeps the parameters in their order, which is that of forms and cards.
func schemaOf(parameters ...models.QueryParameter) json.RawMessage {
	schema := []byte(`{"type":"object","properties":{},"additionalProperties":false}`)
	for _, p := range parameters {
		shown := property{Type: string(p.Type), Description: p.Description}
		switch p.Type {
		case models.DateValue:
			shown.Type, shown.Format = "string", "date"
		case models.TextValue:
			shown.Type = "string"
		}
		// A name holds nothing that a path would read as more.
		if schema, _ = sjson.SetBytes(schema, "properties."+p.Name, shown); !p.Optional {
			schema, _ = sjson.SetBytes(schema, "required.-1", p.Name)
		}
	}
	return schema
}
