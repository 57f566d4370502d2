package console

import (
	"strings"

	"github.com/a-h/templ"

	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/models"
)

func (r *request) template() (*templates.Template, error) {
	if template := r.Templates.Find(r.c.Params("template")); template != nil {
		return template, nil
	}
	return nil, models.ErrNotFound
}

// origin returns the template that the page's integration was made from, or an empty one.
func (r *request) origin() *templates.Template {
	if template := r.Templates.Find(r.source.Template); template != nil {
		return template
	}
	return &templates.Template{}
}

func templateStep(r *request) error {
	template, err := r.template()
	if err != nil {
		return err
	}
	if template.Engine != "" {
		return r.showDatabaseStep(template, template.Title, "", template.Defaults())
	}
	return r.render(r.T("wizard.add", "Title", template.Title), func() templ.Component { return templatePage(r, template) })
}

// areas returns those that a form has ticked, or nil if it offers none.
func (r *request) areas(template *templates.Template) []string {
	if template.Areas == nil {
		return nil
	}
	return append([]string{}, r.form["areas"]...)
}

func addFromTemplate(r *request) error {
	template, err := r.template()
	if err != nil {
		return err
	}
	if template.Engine != "" {
		return r.addDatabase(template)
	}
	chosen := templates.Choices{Settings: map[string]string{}, Areas: r.areas(template), URL: r.value("url"), AuthorizeURL: r.value("authorize_url"), TokenURL: r.value("token_url")}
	for _, setting := range template.Settings {
		chosen.Settings[setting.Name] = r.value(setting.Name)
	}
	c, err := template.Connection(chosen)
	if err != nil {
		return err
	}
	catalog.UseService(&c, r.value(templateService))
	if err := r.draft(func(i *models.Integration) { template.Shape(i, c) }); err != nil {
		return err
	}
	e, err := r.examine("address")
	if err != nil {
		return err
	}
	if template.Auth.App || !r.SetUpIfEditor(r.ctx, r.actor, r.source.Integration).TakesSignIns() {
		r.next = r.step("sign-in")
		return nil
	}
	return r.afterCheck(e)
}

func saveAreas(r *request) error {
	scopes, err := r.origin().Scopes(append([]string{}, r.form["areas"]...))
	if err != nil {
		return err
	}
	return r.reconfigure(nil, func(_ *models.Tx, of *models.Integration) error {
		was := of.Connection.Auth.Quirks.Scopes
		of.Connection.Auth.Quirks.Scopes = scopes
		return r.unchanged("areas", digest(was), strings.Join(r.origin().AreasIn(was), ", "))
	})
}
