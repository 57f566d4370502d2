package api

import (
	"cmp"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"errand/locales"
	"errand/models"
	"errand/models/people"
)

// door turns people away before their request is read, and loads what its address names.
type door struct {
	// who is the text "api.who.WHO", which says in the document who gets in.
	who   string
	admit func(c *call, key string) error
	// param names the part of the address that admit gets, if any.
	param string
}

var (
	admins   = door{who: "admins", admit: func(c *call, _ string) error { return c.clerk().Admins() }}
	builders = door{who: "builders", admit: func(c *call, _ string) error { return c.clerk().Builders() }}

	users = door{"users", func(c *call, key string) (err error) {
		c.source, err = c.clerk().Integration(key)
		return err
	}, "integration"}
	editors = door{"editors", func(c *call, key string) error {
		if err := users.admit(c, key); err != nil {
			return err
		}
		return c.clerk().Editors(c.source.Integration)
	}, "integration"}
	overseers = door{"admins", func(c *call, key string) error { return cmp.Or(users.admit(c, key), c.clerk().Admins()) }, "integration"}
	holders   = door{"holders", func(c *call, key string) (err error) {
		c.account, c.source, err = c.clerk().Account(models.ID(key))
		return err
	}, "account"}
	aPerson = door{"admins", func(c *call, key string) (err error) {
		if err = c.clerk().Admins(); err == nil {
			c.person, err = people.Named(c.scope, key)
		}
		return err
	}, "person"}
	aGroup = door{"admins", func(c *call, key string) (err error) {
		if err = c.clerk().Admins(); err == nil {
			c.group, err = people.NamedGroup(c.scope, key)
		}
		return err
	}, "group"}
)

// behind returns the routes with a door before each that is added through them.
func (r *routes) behind(d door) *routes {
	guarded := *r
	guarded.door = d
	return &guarded
}

func (d door) guard(op huma.Operation) huma.Operation {
	if d.admit == nil {
		return op
	}
	op.Description = locales.English.T("api.who." + d.who)
	if strings.Contains(op.Path, "{"+d.param+"}") {
		op.Parameters = []*huma.Param{{Name: d.param, In: "path", Required: true, Description: locales.English.T("api.key." + d.param), Schema: &huma.Schema{Type: huma.TypeString}}}
	}
	op.Middlewares = append(op.Middlewares, func(request huma.Context, next func(huma.Context)) {
		c := callOf(request.Context())
		if err := d.admit(c, request.Param(d.param)); err != nil {
			c.problemOf(err).write(request)
			return
		}
		next(request)
	})
	return op
}
