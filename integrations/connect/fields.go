package connect

import (
	"cmp"
	"strings"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

const (
	usernameField = "username"
	secretField   = "secret"
	longestValue  = 16 << 10
)

// ValuePrefix starts the name of a parameter's field.
const ValuePrefix = "value."

// Field is one thing that an account takes.
type Field struct {
	Name   string
	Label  locales.Text
	Secret bool

	parameter models.Parameter
}

// FieldsOf returns what a person types to connect an account.
func FieldsOf(to models.Connection) (fields []Field) {
	username, secret := Field{Name: usernameField, Label: locales.T("connect.field.username")}, Field{Name: secretField, Label: locales.T("connect.field.password"), Secret: true}
	switch auth := to.Auth; {
	case auth.Type == models.ClientAuth:
		username.Label, secret.Label = locales.T("connect.field.client_id"), locales.T("connect.field.client_secret")
	case auth.Type == models.TokenAuth, !auth.TakesUsername():
		secret.Label, secret.parameter.In = locales.T("connect.field.key"), models.InHeader
	}
	if to.Auth.TakesUsername() {
		fields = append(fields, username)
	}
	if to.Auth.TakesSecret() {
		fields = append(fields, secret)
	}
	for _, p := range to.Parameters {
		if p.From == models.FromAccount {
			fields = append(fields, Field{Name: ValuePrefix + p.Name, Label: locales.Text{Literal: p.Name}, Secret: p.Secret, parameter: p})
		}
	}
	return fields
}

// read turns a filled form into credentials. Its error is a catalog.FieldError.
func (i Invitation) read(typed map[string]string) (accounts.Credentials, error) {
	if len(i.Fields) == 0 {
		return i.kept, nil
	}
	c := accounts.Credentials{Username: typed[usernameField], Secret: typed[secretField], Values: map[string]string{}}.Tidied(i.Of.Connection.Auth)
	for _, field := range i.Fields {
		value := map[string]string{usernameField: c.Username, secretField: c.Secret}[field.Name]
		if name, isValue := strings.CutPrefix(field.Name, ValuePrefix); isValue {
			value = strings.TrimSpace(typed[field.Name])
			c.Values[name] = value
		}
		field.parameter.Name = field.Label.In(i.Lang)
		var err error
		if value == "" {
			err = locales.E("connect.field_empty")
		} else if len(value) > longestValue {
			err = locales.E("rule.too_long", "Field", field.Label, "Limit", longestValue)
		}
		if err = cmp.Or(err, accounts.CheckValue(field.parameter, value)); err != nil {
			return c, catalog.FieldError{Field: field.Name, Cause: err}
		}
	}
	return c, nil
}

// blame puts a service's refusal beside the field that most likely caused it.
func (i Invitation) blame(refusal error) error {
	name := i.Fields[0].Name
	if i.Of.Connection.Auth.TakesSecret() {
		name = secretField
	}
	return catalog.FieldError{Field: name, Cause: refusal}
}

// Typed fills a connection's fields from credentials.
func Typed(to models.Connection, c accounts.Credentials) map[string]string {
	typed := map[string]string{usernameField: c.Username, secretField: c.Secret}
	for _, p := range to.Parameters {
		typed[ValuePrefix+p.Name] = c.Values[p.Name]
	}
	return typed
}
