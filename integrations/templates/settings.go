package templates

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// Setting is one value in the addresses.
type Setting struct {
	Name    string   `yaml:"name"`
	Label   Words    `yaml:"label"`
	Help    Words    `yaml:"help"`
	Default string   `yaml:"default"`
	Choices []string `yaml:"choices"`
}

// Choices are what only a company knows.
type Choices struct {
	Settings map[string]string
	// Areas are all of the template's if they are nil.
	Areas []string
	// These replace the template's addresses, and may hold its settings too.
	URL, AuthorizeURL, TokenURL string
	// Service is the connector's that a database lies behind, in place of its host and port.
	Service string
}

// A value can add no path, query or user to the address.
var plainValue = regexp.MustCompile(`^\w[\w.-]*(:\d+)?$`)

func (s Setting) marker() string { return "{" + s.Name + "}" }

// read also takes a host as it is copied from a browser.
func (s Setting) read(typed string) (string, error) {
	value := strings.TrimRight(strings.TrimPrefix(cmp.Or(strings.TrimSpace(typed), s.Default), "https://"), "/")
	choice := slices.IndexFunc(s.Choices, func(choice string) bool { return strings.EqualFold(choice, value) })
	switch {
	case value == "":
		return "", locales.E("manifest.missing", "Key", s.Name)
	case !plainValue.MatchString(value):
		return "", locales.E("templates.bad_setting", "Value", fmt.Sprintf("%.100s", value))
	case choice >= 0:
		return s.Choices[choice], nil
	case len(s.Choices) > 0:
		return "", notAChoice(s.Name, value, s.Choices)
	}
	return value, nil
}

// Connection fills in a company's choices. Its error is a catalog.FieldError.
func (t *Template) Connection(chosen Choices) (c models.Connection, err error) {
	if t.Engine != "" {
		return t.database(chosen)
	}
	c = models.Connection{URL: cmp.Or(chosen.URL, t.URL), Auth: models.NewAuth(t.Auth.Type, t.Auth.Header, t.Auth.Prefix), Probe: models.Probe(t.Probe)}
	for _, p := range t.Parameters {
		c.Parameters = append(c.Parameters, models.Parameter{Name: p.Name, In: p.In, Type: models.TextParameter, From: cmp.Or(p.From, models.FromIntegration), Secret: p.Secret, Value: p.Value})
	}
	if auth := &c.Auth; auth.Type == models.OAuth {
		auth.AuthorizeURL, auth.TokenURL = cmp.Or(chosen.AuthorizeURL, t.Auth.AuthorizeURL), cmp.Or(chosen.TokenURL, t.Auth.TokenURL)
		auth.Quirks = models.Quirks{NoResource: t.Auth.NoResource, AuthorizeParams: t.Auth.AuthorizeParams}
	}
	if c.Auth.Quirks.Scopes, err = t.Scopes(chosen.Areas); err != nil {
		return c, err
	}
	return c, t.fill(chosen.Settings, &c.URL, &c.Auth.AuthorizeURL, &c.Auth.TokenURL)
}

// fill asks only for the settings that the addresses hold.
func (t *Template) fill(given map[string]string, addresses ...*string) error {
	typed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(t.Settings, func(s Setting) bool { return strings.EqualFold(s.Name, name) })
		if at < 0 {
			return catalog.FieldError{Field: name, Cause: locales.E("templates.unknown_setting", "Name", name, "Template", t.ID)}
		}
		typed[t.Settings[at].Name] = given[name]
	}
	for _, setting := range t.Settings {
		for _, address := range addresses {
			value, err := setting.read(typed[setting.Name])
			if err != nil && strings.Contains(*address, setting.marker()) {
				return catalog.FieldError{Field: setting.Name, Cause: err}
			}
			*address = strings.ReplaceAll(*address, setting.marker(), value)
		}
	}
	return nil
}
