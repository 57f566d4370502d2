package templates

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	URL              string              `yaml:"url"`
	Auth             SignIn              `yaml:"auth"`
	Permissions      catalog.Permissions `yaml:"permissions"`
	Locks            []string            `yaml:"locks"`
	Probe            Probe               `yaml:"probe"`
	Trusted          bool                `yaml:"trusted"`
	TrustUpdates     bool                `yaml:"trust_updates"`
	ReachesOutsiders map[string]bool     `yaml:"reaches_outsiders"`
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
	Type   models.AuthType `yaml:"type" of:"none token basic oauth"`
	Header string          `yaml:"header"`
	Prefix *string         `yaml:"prefix"`
	Scopes []string        `yaml:"scopes"`
}

// ShortKey implements yamlfile.Shorthand.
func (SignIn) ShortKey() string { return "type" }

// Probe names a read that only a working account can call.
type Probe struct {
	Tool string `yaml:"tool"`
	// Arguments are JSON.
	Arguments string `yaml:"arguments"`
}

// ShortKey implements yamlfile.Shorthand.
func (Probe) ShortKey() string { return "tool" }

// Words is a text by language. A plain text is English, which stands in for any that is missing.
type Words map[locales.Lang]string

// ShortKey implements yamlfile.Shorthand.
func (Words) ShortKey() string { return string(locales.English) }

// In returns the text in a language.
func (w Words) In(lang locales.Lang) string {
	return cmp.Or(w[lang], w[locales.English])
}

// A value can add no path, query or user to the address.
var plainValue = regexp.MustCompile(`^\w[\w.-]*(:\d+)?$`)

func (s Setting) marker() string { return "{" + s.Name + "}" }

// read also takes a host as it is copied from a browser.
func (s Setting) read(typed string) (string, error) {
	value := strings.TrimRight(strings.TrimPrefix(cmp.Or(strings.TrimSpace(typed), s.Default), "https://"), "/")
	switch {
	case value == "":
		return "", locales.E("manifest.missing", "Key", s.Name)
	case !plainValue.MatchString(value):
		return "", locales.E("templates.bad_setting", "Value", fmt.Sprintf("%.100s", value))
	case len(s.Choices) > 0 && !slices.Contains(s.Choices, value):
		return "", notAChoice(s.Name, value, s.Choices)
	}
	return value, nil
}

// Address fills in the settings. Its error is a catalog.FieldError.
func (t *Template) Address(typed map[string]string) (string, error) {
	address := t.URL
	for name := range typed {
		if !slices.ContainsFunc(t.Settings, func(s Setting) bool { return s.Name == name }) {
			return "", catalog.FieldError{Field: name, Cause: locales.E("templates.unknown_setting", "Name", name, "Template", t.ID)}
		}
	}
	for _, setting := range t.Settings {
		value, err := setting.read(typed[setting.Name])
		if err != nil {
			return "", catalog.FieldError{Field: setting.Name, Cause: err}
		}
		address = strings.ReplaceAll(address, setting.marker(), value)
	}
	return address, nil
}

// Shape gives a new integration the template's values.
func (t *Template) Shape(i *models.Integration, address string) {
	i.Template, i.Title, i.Permissions, i.Locks = t.ID, t.Title, t.Permissions.Stored(), t.Locks
	i.Trusted, i.TrustUpdates, i.ReachesOutsiders = t.Trusted, t.TrustUpdates, t.ReachesOutsiders
	i.Connection = models.Connection{URL: address, Auth: models.NewAuth(t.Auth.Type, t.Auth.Header, t.Auth.Prefix), Probe: models.Probe(t.Probe)}
	i.Connection.Auth.Quirks.Scopes = t.Auth.Scopes
}
