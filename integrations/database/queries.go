package database

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"errand/locales"
	"errand/models"
)

// CallerEmail is the placeholder that every saved query has, and that no caller can set.
const CallerEmail = "caller_email"

const (
	mostQueries, mostParameters = 200, 50
	longestQuery, longestWords  = 20_000, 2000
)

// Types are those that a parameter can have.
var Types = []models.ValueType{models.TextValue, models.IntegerValue, models.NumberValue, models.BooleanValue, models.DateValue}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// FindQuery returns the one with a name, or nil.
func FindQuery(all []models.Query, name string) *models.Query {
	if at := slices.IndexFunc(all, func(q models.Query) bool { return q.Name == name }); at >= 0 {
		return &all[at]
	}
	return nil
}

// Tidied evens out how people type a query.
func Tidied(q models.Query) models.Query {
	tidy := models.Query{Name: strings.ToLower(strings.TrimSpace(q.Name)), Description: strings.TrimSpace(q.Description), SQL: strings.TrimSpace(q.SQL), Action: q.Action}
	for _, p := range q.Parameters {
		p.Name, p.Type, p.Description = strings.ToLower(strings.Trim(p.Name, ": ")), cmp.Or(p.Type, models.TextValue), strings.TrimSpace(p.Description)
		tidy.Parameters = append(tidy.Parameters, p)
	}
	return tidy
}

func checkQueries(e Engine, all []models.Query) (err error) {
	for _, q := range all {
		err = cmp.Or(err, CheckQuery(e, q))
	}
	return cmp.Or(err, checkNames(all))
}

func checkNames(all []models.Query) error {
	if len(all) > mostQueries {
		return Fault{"name", locales.E("query.too_many", "Most", mostQueries)}
	}
	taken := map[string]bool{SchemaTool: true, QueryTool: true, ExecuteTool: true}
	for _, q := range all {
		if taken[q.Name] {
			return Fault{"name", locales.E("query.name_taken", "Name", q.Name)}
		}
		taken[q.Name] = true
	}
	return nil
}

// Parse accepts a saved query's statement.
func (e Engine) Parse(q models.Query) (Statement, error) {
	if q.Action {
		return e.Write(q.SQL)
	}
	return e.readWithPlaceholders(q.SQL)
}

// CheckQuery returns a Fault if a tidied query cannot be saved.
func CheckQuery(e Engine, q models.Query) error {
	switch {
	case !plainName.MatchString(q.Name):
		return Fault{"name", locales.E("query.bad_name", "Name", fmt.Sprintf("%.60s", q.Name))}
	case q.Description == "":
		return Fault{"description", locales.E("manifest.missing", "Key", "description")}
	case utf8.RuneCountInString(q.Description) > longestWords:
		return Fault{"description", locales.E("rule.too_long", "Field", "description", "Limit", longestWords)}
	case utf8.RuneCountInString(q.SQL) > longestQuery:
		return Fault{"sql", locales.E("rule.too_long", "Field", "sql", "Limit", longestQuery)}
	case len(q.Parameters) > mostParameters:
		return Fault{"parameters", locales.E("query.too_many", "Most", mostParameters)}
	}
	statement, err := e.Parse(q)
	if err != nil {
		return Fault{"sql", err}
	}
	used, declared := statement.Placeholders(), map[string]bool{}
	for _, p := range q.Parameters {
		if err := checkParameter(p, used, declared); err != nil {
			return Fault{"parameters", err}
		}
		declared[p.Name] = true
	}
	if lacking := Undeclared(e, q); lacking != nil {
		return Fault{"parameters", locales.E("query.undeclared", "Name", lacking[0])}
	}
	return nil
}

// Undeclared returns the placeholders in a query's statement that are none of its parameters.
func Undeclared(e Engine, q models.Query) (names []string) {
	statement, _ := e.Write(q.SQL) // one that cannot be read has none
	for _, name := range statement.Placeholders() {
		declared := slices.ContainsFunc(q.Parameters, func(p models.QueryParameter) bool { return p.Name == name })
		if !declared && name != CallerEmail && !slices.Contains(names, name) && len(names) < mostParameters {
			names = append(names, name)
		}
	}
	return names
}

func checkParameter(p models.QueryParameter, used []string, declared map[string]bool) error {
	switch {
	case !plainName.MatchString(p.Name):
		return locales.E("query.bad_name", "Name", fmt.Sprintf("%.60s", p.Name))
	case p.Name == CallerEmail:
		return locales.E("query.email_is_given")
	case declared[p.Name]:
		return locales.E("query.name_taken", "Name", p.Name)
	case !slices.Contains(used, p.Name):
		return locales.E("query.unused", "Name", p.Name)
	case !slices.Contains(Types, p.Type):
		return locales.E("manifest.not_a_choice", "Key", "type", "Value", p.Type, "Choices", "text, integer, number, boolean, date")
	case utf8.RuneCountInString(p.Description) > longestWords:
		return locales.E("rule.too_long", "Field", "description", "Limit", longestWords)
	}
	return nil
}
