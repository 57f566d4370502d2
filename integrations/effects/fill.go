package effects

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

// Where a placeholder takes its value from.
const (
	fromArguments = "args"
	fromResult    = "result"
	fromRecord    = "before"
	// fromChanged is the record too, but only for a field that the action has an argument for.
	fromChanged = "changed"
)

var placeholder = regexp.MustCompile(`\{(\w+)\.(` + pathPattern + `)(\??)\}`)

// Values are what placeholders stand for.
type Values struct{ Arguments, Result, Record gjson.Result }

// Fill returns a template with its placeholders replaced, or says which has no value. It
// works on the parsed template, so that no value can add an argument or be read as a placeholder.
func Fill(template yamlfile.JSON, with Values) (json.RawMessage, error) {
	filled, err := with.fill(gjson.Parse(cmp.Or(string(template), "{}")))
	return json.RawMessage(filled), err
}

// fill returns "" for a value that is left out.
func (v Values) fill(node gjson.Result) (string, error) {
	if node.Type == gjson.String {
		return v.fillText(node.Str)
	} else if node.Type != gjson.JSON {
		return node.Raw, nil
	}
	var parts []string
	for key, inner := range node.ForEach {
		switch filled, err := v.fill(inner); {
		case err != nil:
			return "", err
		case filled == "":
		case node.IsObject():
			parts = append(parts, key.Raw+":"+filled)
		default:
			parts = append(parts, filled)
		}
	}
	if node.IsArray() {
		return "[" + strings.Join(parts, ",") + "]", nil
	}
	return "{" + strings.Join(parts, ",") + "}", nil
}

// fillText lets a placeholder that stands alone keep its value's type.
func (v Values) fillText(text string) (filled string, err error) {
	if text != "" && placeholder.FindString(text) == text {
		value, err := v.find(text)
		return value.Raw, err
	}
	text = placeholder.ReplaceAllStringFunc(text, func(name string) string {
		value, missing := v.find(name)
		if err = cmp.Or(err, missing); value.Type == gjson.String {
			return value.Str
		}
		return value.Raw
	})
	return string(gjson.AppendJSONString(nil, text)), err
}

func (v Values) find(name string) (gjson.Result, error) {
	parts := placeholder.FindStringSubmatch(name)
	source, path, optional := parts[1], parts[2], parts[3] != ""
	value := map[string]gjson.Result{fromArguments: v.Arguments, fromResult: v.Result, fromRecord: v.Record, fromChanged: v.Record}[source].Get(path)
	given := v.Arguments.Get(path)
	switch {
	case source == fromChanged && !given.Exists():
		return gjson.Result{}, nil
	case value.Exists() && (value.Type != gjson.Null || !optional):
		return value, nil
	case optional && source != fromChanged:
		return gjson.Result{}, nil
	case optional && given.Type == gjson.String: // many services leave out what is empty
		return gjson.Parse(`""`), nil
	case optional && given.IsArray():
		return gjson.Parse("[]"), nil
	}
	return value, locales.E("effects.no_value", "Name", name)
}

// NeedsRecord reports whether an inverse takes anything from the record.
func NeedsRecord(undo *models.Inverse) bool {
	return slices.ContainsFunc(placeholder.FindAllStringSubmatch(string(undo.Arguments), -1), func(parts []string) bool {
		return parts[1] == fromRecord || parts[1] == fromChanged
	})
}

// Covers reports whether an inverse takes back all that these arguments do.
func Covers(undo *models.Inverse, arguments gjson.Result) bool {
	return !slices.ContainsFunc(undo.Unless, func(path string) bool { return arguments.Get(path).Exists() })
}

// Document finds the JSON in a result, which may follow a few lines such as a REST API's headers.
func Document(text string) gjson.Result {
	const mostLines = 20
	for range mostLines {
		var document json.RawMessage
		if text = strings.TrimSpace(text); (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && json.NewDecoder(strings.NewReader(text)).Decode(&document) == nil {
			return gjson.ParseBytes(document)
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	return gjson.Result{}
}
