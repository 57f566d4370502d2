package sql

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"errand/integrations/database"
	"errand/locales"
	"errand/models"
)

// value is an argument in one exact spelling. Without a type, it is a text.
type value struct {
	models.ValueType
	text string
	null bool
}

// plain is the value for a driver of database/sql.
func (v value) plain() any {
	switch {
	case v.null:
		return nil
	case v.ValueType == models.IntegerValue:
		number, _ := strconv.ParseInt(v.text, 10, 64) // it was checked
		return number
	case v.ValueType == models.BooleanValue && v.text == "true":
		return int64(1)
	case v.ValueType == models.BooleanValue:
		return int64(0)
	}
	return v.text
}

// decimal is a type that holds a number whole. A bare text would be compared as a float, or rounded to the column's scale.
// It is no wider than that, as SQL Server drops the decimal places of a sum that would pass 38 digits.
func (v value) decimal() string {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.text, "-"), ".")
	return fmt.Sprintf("DECIMAL(%d, %d)", max(1, len(whole)+len(fraction)), len(fraction))
}

// bound is a statement with the values for its marks.
type bound struct {
	sql    string
	values []any
}

func (e engine) bound(statement database.Statement, valueOf func(name string) value) bound {
	var s bound
	var marks []string
	markOf := map[string]string{}
	for _, name := range statement.Placeholders() {
		// With two marks, GROUP BY would not match the same expression in SELECT.
		if markOf[name] == "" || !e.reusesMarks {
			mark, sent := e.bind(len(s.values)+1, valueOf(name))
			markOf[name], s.values = mark, append(s.values, sent)
		}
		marks = append(marks, markOf[name])
	}
	s.sql = statement.Marked(marks)
	return s
}

func bindSaved(engine database.Engine, saved models.Query, arguments gjson.Result, email string) (bound, error) {
	statement, err := engine.Parse(saved)
	if err != nil {
		return bound{}, err
	}
	values := map[string]value{database.CallerEmail: {text: email}}
	for _, p := range saved.Parameters {
		v, ok := readValue(p.Type, arguments.Get(p.Name))
		if !ok {
			return bound{}, locales.E("sql.bad_value."+string(p.Type), "Name", p.Name)
		}
		values[p.Name] = v
	}
	return engineOf(engine).bound(statement, func(name string) value { return values[name] }), nil
}

// readValue checks what a schema does not.
func readValue(as models.ValueType, given gjson.Result) (value, bool) {
	const mostDigits, mostPlaces = 38, 30
	v := value{ValueType: as, text: given.Str, null: given.Type == gjson.Null}
	switch {
	case v.null:
		return v, true
	case as == models.TextValue:
		return v, !strings.Contains(v.text, "\x00")
	case as == models.DateValue:
		_, err := time.Parse(time.DateOnly, v.text)
		return v, err == nil
	case as == models.BooleanValue:
		v.text = given.Raw
		return v, given.IsBool()
	}
	number, ok := new(big.Rat).SetString(given.Raw)
	if !ok {
		return v, false
	}
	places, _ := number.FloatPrec()
	if v.text = number.FloatString(places); as == models.IntegerValue {
		return v, places == 0 && number.Num().IsInt64()
	}
	return v, places <= mostPlaces && len(strings.NewReplacer("-", "", ".", "").Replace(v.text)) <= mostDigits
}
