package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/locales"
	"errand/models"
	"errand/models/yamlfile"
)

// template returns the one that an entry names, and the connection that a new integration gets
// from it. It puts what follows from the entry's settings and areas into the entry.
func (a *application) template(spec *Integration, existing *models.Integration, at yamlfile.Spot) (template *templates.Template, c models.Connection, err error) {
	chooses := spec.Settings != nil || spec.Areas != nil
	if chooses && existing != nil {
		spec.Template = cmp.Or(spec.Template, existing.Template)
	}
	switch template = a.Templates.Find(spec.Template); {
	case spec.Template == "" && chooses:
		return nil, c, at.Blame(locales.E("manifest.missing", "Key", "template"))
	case spec.Template == "" || template == nil && !chooses && existing != nil && strings.EqualFold(existing.Template, spec.Template):
	case template == nil:
		return nil, c, at.Key("template").Blame(locales.E("manifest.unknown_template", "Name", spec.Template))
	case existing != nil && existing.Template != template.ID:
		return nil, c, at.Key("template").Blame(locales.E("manifest.other_template", "Name", spec.Name, "Template", template.ID))
	case spec.Settings != nil && (spec.URL != "" || len(spec.Command) > 0) && catalog.Markers(template.URL) != nil:
		return nil, c, at.Key("settings").Blame(locales.E("manifest.settings_or_address"))
	case spec.Areas != nil && spec.Auth != nil && spec.Auth.Scopes != nil:
		return nil, c, at.Key("areas").Blame(locales.E("manifest.areas_or_scopes"))
	case existing == nil || chooses:
		c, err = spec.choose(template, existing)
	}
	if field, ok := errors.AsType[catalog.FieldError](err); ok && field.Field == "areas" {
		return nil, c, at.Key("areas").Blame(err)
	}
	if existing != nil {
		spec.keepApp(existing)
		spec.completeAuth(existing.Connection.Auth, existing.IsSuite())
	} else if template != nil {
		spec.completeAuth(c.Auth, template.Kind != "")
	}
	return template, c, at.Key("settings").Blame(err)
}

func (spec *Integration) choose(template *templates.Template, existing *models.Integration) (models.Connection, error) {
	auth := *cmp.Or(spec.Auth, &Auth{})
	chosen := templates.Choices{Service: orZero(spec.Service), Settings: spec.Settings, Areas: spec.Areas, URL: cmp.Or(spec.URL, strings.Join(spec.Command, " ")), AuthorizeURL: auth.AuthorizeURL, TokenURL: auth.TokenURL}
	if existing != nil && spec.Settings == nil {
		was := existing.Connection
		chosen.URL, chosen.AuthorizeURL, chosen.TokenURL = cmp.Or(chosen.URL, was.URL), cmp.Or(auth.AuthorizeURL, was.Auth.AuthorizeURL), cmp.Or(auth.TokenURL, was.Auth.TokenURL)
	}
	c, err := template.Connection(chosen)
	if len(spec.Command) == 0 {
		spec.URL = c.URL
	}
	if c.Auth.TokenURL == "" && spec.Areas == nil {
		return c, err
	}
	if auth.AuthorizeURL, auth.TokenURL = c.Auth.AuthorizeURL, c.Auth.TokenURL; spec.Areas != nil {
		auth.Scopes = c.Auth.Quirks.Scopes
	}
	spec.Auth = &auth
	return c, err
}

// keepApp lets an entry that adds to a sign-in leave out the company's app, whose secret may have been entered in the console.
func (spec *Integration) keepApp(existing *models.Integration) {
	if spec.Auth == nil || spec.Auth.ClientID != "" || existing.SignIn.ClientID == "" {
		return
	}
	if auth := *spec.Auth; existing.IsSuite() || auth.Type == "" && auth.stored().Type == models.NoAuth {
		if auth.ClientID = existing.SignIn.ClientID; auth.ClientSecret == "" {
			auth.SecretExpires = cmp.Or(auth.SecretExpires, existing.SignIn.SecretEnds)
		}
		spec.Auth = &auth
	}
}

// completeAuth lets an entry give no more than the company's app, and keeps the rest of an OAuth sign-in as it is.
func (spec *Integration) completeAuth(base models.Auth, fixed bool) {
	if spec.Auth == nil || base.Type != models.OAuth {
		return
	}
	auth := *spec.Auth
	if auth.stored().Type != models.NoAuth && (!fixed || auth.Type != models.OAuth) || auth.Type == models.NoAuth {
		return
	}
	auth.Type, auth.AuthorizeURL, auth.TokenURL = models.OAuth, cmp.Or(auth.AuthorizeURL, base.AuthorizeURL), cmp.Or(auth.TokenURL, base.TokenURL)
	auth.NoResource, auth.SkipPKCECheck = auth.NoResource || base.Quirks.NoResource, auth.SkipPKCECheck || base.Quirks.SkipPKCECheck
	if auth.Scopes == nil {
		auth.Scopes = slices.Clone(base.Quirks.Scopes)
	}
	if auth.AuthorizeParams == nil {
		auth.AuthorizeParams = base.Quirks.AuthorizeParams
	}
	spec.Auth = &auth
}
