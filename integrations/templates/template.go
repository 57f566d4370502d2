package templates

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// Template describes an integration up to what only a company knows.
type Template struct {
	ID          string    `yaml:"-"`
	Title       string    `yaml:"title"`
	Category    string    `yaml:"category"`
	Recommended bool      `yaml:"recommended"`
	Description Words     `yaml:"description"`
	Guide       Words     `yaml:"guide"`
	Settings    []Setting `yaml:"settings"`
	// URL holds each setting as {name}.
	URL         string             `yaml:"url"`
	Auth        SignIn             `yaml:"auth"`
	Permissions models.Permissions `yaml:"permissions"`
	Locks       []string           `yaml:"locks"`
	Probe       Probe              `yaml:"probe"`
}

// Setting is one value in the address.
type Setting struct {
	Name    string   `yaml:"name"`
	Label   Words    `yaml:"label"`
	Default string   `yaml:"default"`
	Choices []string `yaml:"choices"`
}

// SignIn says how people connect.
type SignIn struct {
	Type   models.AuthType `yaml:"type"`
	Header string          `yaml:"header"`
	Prefix *string         `yaml:"prefix"`
	Scopes []string        `yaml:"scopes"`
}

// Probe names a read that only a working account can call.
type Probe struct {
	Tool string `yaml:"tool"`
	// Arguments are JSON.
	Arguments string `yaml:"arguments"`
}

// Words is a text by language. A plain text is English, which stands in for any that is missing.
type Words map[locales.Lang]string

// UnmarshalYAML takes either form.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = Words{locales.English: node.Value}
		return nil
	}
	return node.Decode((*map[locales.Lang]string)(w))
}

// In returns the text in a language.
func (w Words) In(lang locales.Lang) string {
	return strings.TrimSpace(cmp.Or(w[lang], w[locales.English]))
}

var variable = regexp.MustCompile(`\{(\w+)\}`)

func (t *Template) check() error {
	t.Category, t.Auth.Type = cmp.Or(strings.ToLower(t.Category), "other"), cmp.Or(models.AuthType(strings.ToLower(string(t.Auth.Type))), models.NoAuth)
	choice := func(key, value string, choices ...string) error {
		if slices.Contains(choices, value) {
			return nil
		}
		return locales.E("manifest.not_a_choice", "Key", key, "Value", value, "Choices", strings.Join(choices, ", "))
	}
	err := cmp.Or(choice("category", t.Category, Categories...), choice("auth", string(t.Auth.Type), "none", "token", "basic", "oauth"))
	for _, permission := range append(slices.Collect(maps.Values(t.Permissions.Tools)), cmp.Or(t.Permissions.Reads, models.Allow), cmp.Or(t.Permissions.Actions, models.Allow)) {
		err = cmp.Or(err, choice("permissions", string(permission), "allow", "confirm", "always-confirm", "deny"))
	}
	for _, match := range variable.FindAllStringSubmatch(t.URL, -1) {
		if !slices.ContainsFunc(t.Settings, func(s Setting) bool { return s.Name == match[1] }) {
			err = cmp.Or(err, locales.E("manifest.missing", "Key", "settings: "+match[1]))
		}
	}
	switch {
	case t.Title == "":
		return locales.E("manifest.missing", "Key", "title")
	case t.URL == "":
		return locales.E("manifest.missing", "Key", "url")
	case t.Probe.Arguments != "" && !json.Valid([]byte(t.Probe.Arguments)):
		return locales.E("templates.bad_probe")
	}
	return err
}

// A value can add no path, query or user to the address.
var plainValue = regexp.MustCompile(`^\w[\w.-]*(:\d+)?$`)

// Address fills in the settings. Its error is a catalog.FieldError.
func (t *Template) Address(typed map[string]string) (string, error) {
	address := t.URL
	for name := range typed {
		if !slices.ContainsFunc(t.Settings, func(s Setting) bool { return s.Name == name }) {
			return "", catalog.FieldError{Field: name, Cause: locales.E("templates.unknown_setting", "Name", name, "Template", t.ID)}
		}
	}
	for _, setting := range t.Settings {
		value := cmp.Or(strings.TrimRight(strings.TrimPrefix(strings.TrimSpace(typed[setting.Name]), "https://"), "/"), setting.Default)
		var err error
		switch {
		case value == "":
			err = locales.E("manifest.missing", "Key", setting.Name)
		case setting.Choices != nil && !slices.Contains(setting.Choices, value):
			err = locales.E("manifest.not_a_choice", "Key", setting.Name, "Value", value, "Choices", strings.Join(setting.Choices, ", "))
		case !plainValue.MatchString(value):
			err = locales.E("templates.bad_setting", "Name", setting.Name)
		}
		if err != nil {
			return "", catalog.FieldError{Field: setting.Name, Cause: err}
		}
		address = strings.ReplaceAll(address, "{"+setting.Name+"}", value)
	}
	return address, nil
}

// Shape gives a new integration the template's values.
func (t *Template) Shape(i *models.Integration, address string) {
	i.Template, i.Title, i.Permissions, i.Locks = t.ID, t.Title, t.Permissions, t.Locks
	i.Connection = models.Connection{URL: address, Auth: models.NewAuth(t.Auth.Type, t.Auth.Header, t.Auth.Prefix), Probe: models.Probe(t.Probe)}
	i.Connection.Auth.Quirks.Scopes = t.Auth.Scopes
}
