package console

import (
	"cmp"
	"slices"

	"github.com/mattn/go-shellwords"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/locales"
	"errand/models"
)

// readAddress takes a form's address or program.
func (r *request) readAddress(c *models.Connection) error {
	if r.value("via") != "program" {
		if c.URL, c.Command = r.value("url"), nil; c.URL == "" {
			return at("url", locales.E("connect.field_empty"))
		}
		return nil
	}
	parser := shellwords.NewParser()
	words, err := parser.Parse(r.value("command"))
	if err != nil || parser.Position >= 0 || len(words) == 0 {
		return at("command", locales.E("editor.bad_command"))
	}
	c.URL, c.Command, c.Transport, c.Auth = "", words, "", models.Auth{Type: models.NoAuth}
	return at("command", r.mayRun(words))
}

func (r *request) mayRun(command []string) error {
	if !r.actor.IsAdmin() {
		return locales.E("rule.admins_only")
	}
	return r.MayRun(command)
}

func (r *request) readAuth(c *models.Connection) error {
	kind, quirks := models.AuthType(r.value("auth")), c.Auth.Quirks
	if !slices.Contains(authTypes, kind) {
		return at("auth", locales.E("connect.field_empty"))
	}
	if c.Auth = models.NewAuth(kind, r.value("header"), new(r.value("prefix"))); kind == models.OAuth {
		c.Auth.Quirks = quirks
	}
	return nil
}

var authTypes = []models.AuthType{models.NoAuth, models.OAuth, models.TokenAuth, models.BasicAuth}

// reconfigure changes how an integration connects. It asks first if that costs
// people their accounts, and checks the result at once.
func (r *request) reconfigure(secrets map[string]string, edit func(*models.Tx, *models.Integration) ([]locales.Text, error)) error {
	err := r.change(func(tx *models.Tx, of *models.Integration) error {
		hindered, err := accounts.Hindered(tx, of)
		if err != nil {
			return err
		}
		wanted := *of
		wanted.Connection.Parameters = slices.Clone(of.Connection.Parameters)
		effects, err := edit(tx, &wanted)
		if err != nil {
			return err
		}
		after, _, err := catalog.Put(tx, of.Name, secrets, func(i *models.Integration) { i.Connection = wanted.Connection })
		if err != nil {
			return err
		}
		more, err := accounts.Consequences(tx, after, hindered)
		if err != nil {
			return err
		}
		if of.Sealed != after.Sealed && !accounts.SameHost(of.Connection.Address(), after.Connection.Address()) && of.Sealed != "" {
			more = append(more, locales.T("editor.secrets_cleared"))
		}
		others, err := catalog.Effects(tx.Scope, of, after)
		return cmp.Or(err, r.confirmChange(slices.Concat(effects, more, others)))
	})
	if err != nil {
		return err
	}
	if err := r.load(r.source.ID); err != nil {
		return err
	}
	return checkNow(r)
}

// route is the part of a connection that its form shows.
func route(c models.Connection) string {
	c.Parameters, c.Auth.Quirks, c.PublicOnly = nil, models.Quirks{}, false
	return digest(c)
}

func saveConnection(r *request) error {
	return r.reconfigure(nil, func(_ *models.Tx, of *models.Integration) (effects []locales.Text, err error) {
		c := &of.Connection
		if err := r.unchanged("url", route(*c), c.Address()); err != nil {
			return nil, err
		}
		if err := r.readAddress(c); err != nil {
			return nil, err
		}
		if c.URL != "" {
			if c.Transport, err = r.value("transport"), r.readAuth(c); !slices.Contains(transports, c.Transport) {
				c.Transport = ""
			}
		}
		c.Parameters = slices.DeleteFunc(c.Parameters, func(p models.Parameter) bool {
			if !p.Suits(*c) {
				effects = append(effects, locales.T("editor.parameter_dropped", "Name", p.Name))
			}
			return !p.Suits(*c)
		})
		return effects, err
	})
}

var transports = []string{"", "streamable-http", "sse"}

func places(c models.Connection) []models.Place {
	if c.URL == "" {
		return []models.Place{models.InEnv, models.InArgument}
	}
	return []models.Place{models.InHeader, models.InQuery, models.InArgument}
}

var (
	origins        = []models.Origin{models.FromIntegration, models.FromAccount, models.FromEmail}
	parameterTypes = []models.ParameterType{models.TextParameter, models.NumberParameter, models.BooleanParameter}
)

// saveParameter adds one, or gives one that the form names a new value. A secret that is not retyped is kept.
func saveParameter(r *request) error {
	name, value := r.value("name"), r.value("value")
	err := r.reconfigure(map[string]string{name: value}, func(_ *models.Tx, of *models.Integration) ([]locales.Text, error) {
		all := &of.Connection.Parameters
		if known := slices.IndexFunc(*all, func(p models.Parameter) bool { return p.Name == name }); known >= 0 && !r.form.Has("in") {
			p := &(*all)[known]
			if err := r.unchanged("value", digest(*p), p.Value); err != nil || p.Secret {
				return nil, err
			}
			p.Value = value
			return nil, nil
		}
		p := models.Parameter{Name: name, In: models.Place(r.value("in")), Type: models.ParameterType(r.value("type")), From: models.Origin(r.value("from"))}
		if !slices.Contains(places(of.Connection), p.In) || !slices.Contains(origins, p.From) || !slices.Contains(parameterTypes, p.Type) {
			return nil, locales.E("catalog.misplaced_parameter", "Name", name)
		}
		if p.Secret = r.form.Has("secret") || catalog.LooksSecret(name, value); !p.Secret && p.From == models.FromIntegration {
			p.Value = value
		}
		*all = append(*all, p)
		return nil, nil
	})
	if r.form.Has("secret") || catalog.LooksSecret(name, value) {
		r.form.Del("value") // a refused form must not show it
	}
	return err
}

func removeParameter(r *request) error {
	return r.reconfigure(nil, func(_ *models.Tx, of *models.Integration) ([]locales.Text, error) {
		of.Connection.Parameters = slices.DeleteFunc(of.Connection.Parameters, func(p models.Parameter) bool { return p.Name == r.form.Get("name") })
		return nil, nil
	})
}
