package manifest

import (
	"cmp"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func (a *application) applyIntegrations(file *File) error {
	list, named := file.top().key("integrations"), map[string]bool{}
	for index, spec := range file.Integrations {
		switch spec.Name = strings.ToLower(spec.Name); {
		case spec.Name == "":
			return list.item(index).blame(locales.E("manifest.missing", "Key", "name"))
		case named[spec.Name]:
			return list.item(index).blame(locales.E("manifest.twice", "Name", spec.Name))
		}
		named[spec.Name] = true
		if err := a.applyIntegration(spec, list.item(index)); err != nil {
			return err
		}
	}
	return nil
}

func (a *application) applyIntegration(spec Integration, at spot) error {
	owner, err := a.owner(spec)
	if err != nil {
		return at.key("owner").blame(err)
	}
	parameters, secrets, err := a.parameters(spec, at)
	if err != nil {
		return err
	}
	channels, err := openChannels(spec.OpenAnswers)
	if err != nil {
		return at.key("open_answers").blame(err)
	}
	var hindered map[models.Need]int
	existing, err := catalog.Find(a.tx.Scope, spec.Name)
	if existing != nil {
		hindered, err = accounts.Hindered(a.tx, existing)
	}
	if err != nil {
		return err
	}
	template, err := a.template(&spec, existing, at)
	if err != nil {
		return err
	}
	integration, change, err := catalog.Put(a.tx, spec.Name, secrets, func(i *models.Integration) {
		if template != nil && existing == nil {
			template.Shape(i, spec.URL)
		}
		if spec.edit(i); template != nil {
			i.Template = template.ID
			i.Locks = append(slices.Clone(template.Locks), slices.DeleteFunc(slices.Clone(i.Locks), func(name string) bool { return slices.Contains(template.Locks, name) })...)
		}
		i.Locks = nilIfEmpty(i.Locks)
		i.OwnerID = cmp.Or(owner, i.OwnerID)
		set(&i.Connection.Parameters, parameters)
		set(&i.OpenAnswers, channels)
	})
	if field, ok := errors.AsType[catalog.FieldError](err); ok {
		return at.key(field.Field).blame(err)
	} else if err != nil {
		return at.blame(err)
	}
	if len(spec.Command) > 0 {
		if err := a.MayRun(spec.Command); err != nil {
			return at.key("command").blame(err)
		}
	}
	parts, audiences, reported := map[string]bool{}, 0, len(a.Changes)
	if parts["app"], err = a.enterApp(integration, spec.Auth, at.key("auth")); err != nil {
		return err
	}
	if err := a.applyAccounts(integration, spec, at.key("accounts")); err != nil {
		return err
	}
	if parts["share"], audiences, err = a.share(integration, spec, at); err != nil {
		return err
	}
	a.integrations = append(a.integrations, integration)
	ofAccounts := slices.Clone(a.Changes[reported:]) // they read better after their integration
	a.Changes = a.Changes[:reported]
	a.reportShared(locales.T("manifest.integration", "Name", spec.Name), change, parts, audiences)
	a.Changes = append(a.Changes, ofAccounts...)
	return a.foresee(integration, hindered)
}

// template also works out the address from the settings.
func (a *application) template(spec *Integration, existing *models.Integration, at spot) (template *templates.Template, err error) {
	for key, address := range map[string]string{"url": spec.URL, "command": strings.Join(spec.Command, " ")} {
		if variable.MatchString(address) {
			return nil, at.key(key).blame(locales.E("manifest.variable_in_address"))
		}
	}
	switch template = a.Templates.Find(spec.Template); {
	case spec.Template == "" && spec.Settings != nil:
		return nil, at.blame(locales.E("manifest.missing", "Key", "template"))
	case spec.Template == "" || template == nil && existing != nil && existing.Template == spec.Template:
		return nil, nil
	case template == nil:
		return nil, at.key("template").blame(locales.E("manifest.unknown_template", "Name", spec.Template))
	case spec.URL == "" && len(spec.Command) == 0 && (existing == nil || spec.Settings != nil):
		spec.URL, err = template.Address(spec.Settings)
	}
	return template, at.key("settings").blame(err)
}

func (spec Integration) edit(i *models.Integration) {
	i.Kind = cmp.Or(i.Kind, "mcp")
	set(&i.Kind, spec.Kind)
	set(&i.Title, spec.Title)
	set(&i.Enabled, spec.Enabled)
	set(&i.Notes, spec.Notes)
	set(&i.Description, spec.Description)
	set(&i.HealthURL, spec.HealthURL)
	set(&i.Locks, spec.Locks)
	set(&i.AssignNote, spec.AssignNote)
	i.Title = cmp.Or(i.Title, i.Name)
	c := &i.Connection
	if spec.URL != "" || len(spec.Command) > 0 {
		c.URL, c.Command = spec.URL, nilIfEmpty(spec.Command)
	}
	if set(&c.Transport, spec.Transport); c.Transport == autoTransport {
		c.Transport = ""
	}
	if spec.Auth != nil {
		c.Auth = spec.Auth.stored()
	}
	if spec.Permissions != nil {
		given := models.Permissions(*spec.Permissions)
		if len(given.Tools) == 0 {
			given.Tools = nil
		}
		if !reflect.DeepEqual(given, i.Permissions) {
			i.Permissions, i.Unvouched = given, nil
		}
	}
}

func (spec Auth) stored() models.Auth {
	if spec.Type == "" && (spec.Header != "" || spec.Prefix != nil) {
		spec.Type = models.TokenAuth
	}
	auth := models.NewAuth(spec.Type, spec.Header, spec.Prefix)
	if auth.Type == models.OAuth {
		auth.Quirks = models.Quirks{NoResource: spec.NoResource, SkipPKCECheck: spec.SkipPKCECheck, Scopes: nilIfEmpty(spec.Scopes)}
		if len(spec.AuthorizeParams) > 0 {
			auth.Quirks.AuthorizeParams = spec.AuthorizeParams
		}
	}
	return auth
}

// owner returns "" where the integration keeps the one it has.
func (a *application) owner(spec Integration) (models.ID, error) {
	if spec.Owner != "" {
		person, err := people.ByEmail(a.tx.Scope, spec.Owner)
		if err != nil {
			return "", err
		}
		return person.ID, nil
	}
	if existing, err := catalog.Find(a.tx.Scope, spec.Name); err != nil || existing != nil {
		return "", err
	}
	admin, err := people.FirstAdmin(a.tx.Scope)
	if admin == nil {
		return "", cmp.Or(err, locales.E("manifest.no_owner"))
	}
	return admin.ID, nil
}

var channelID = regexp.MustCompile(`^[CG][A-Z0-9]{3,}$`)

func openChannels(given *[]string) (*[]string, error) {
	if given == nil {
		return nil, nil
	}
	channels := nilIfEmpty(slices.Clone(*given))
	for at, channel := range channels {
		if strings.EqualFold(channel, models.Everywhere) {
			channels[at] = models.Everywhere
		} else if !channelID.MatchString(channel) {
			return nil, locales.E("manifest.bad_channel", "Value", channel)
		}
	}
	return &channels, nil
}

// nilIfEmpty makes an empty list equal to one that was read back from the store.
func nilIfEmpty[T any](list []T) []T {
	if len(list) == 0 {
		return nil
	}
	return list
}
