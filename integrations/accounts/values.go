package accounts

import (
	"encoding/json"
	"strings"
	"unicode"

	"errand/locales"
	"errand/models"
)

// CheckValue says why a value does not suit its parameter. It never quotes the value.
func CheckValue(p models.Parameter, value string) error {
	if p.In == models.InHeader && strings.ContainsFunc(value, unicode.IsControl) || strings.ContainsRune(value, 0) {
		return locales.E("accounts.control_character", "Field", p.Name)
	}
	if _, ok := Literal(p.Type, value); !ok {
		return locales.E("accounts.not_a_"+string(p.Type), "Field", p.Name)
	}
	return nil
}

// Literal turns what a person typed into JSON of a type, with a number's digits intact.
func Literal(as models.ParameterType, typed string) (json.RawMessage, bool) {
	switch word := strings.ToLower(strings.TrimSpace(typed)); as {
	case models.NumberParameter:
		literal, err := json.Marshal(json.Number(word))
		return literal, err == nil && word != ""
	case models.BooleanParameter:
		switch word {
		case "true", "yes", "ja", "on":
			return json.RawMessage("true"), true
		case "false", "no", "nein", "off":
			return json.RawMessage("false"), true
		}
		return nil, false
	}
	literal, err := json.Marshal(typed)
	return literal, err == nil
}
