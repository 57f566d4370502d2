package api

import (
	"slices"

	"errand/integrations/templates"
	"errand/models"
)

func templateRoutes(r *routes) {
	route(r, "list-templates", "GET /templates", models.MayRead, listTemplates)
	command(r, "request-template", "POST /templates/{template}/requests", models.MayWrite, onTemplate(templates.Request))
	command(r.behind(admins), "dismiss-requests", "DELETE /templates/{template}/requests", models.MayWrite,
		onTemplate(func(tx *models.Tx, t *templates.Template) error { return templates.Dismiss(tx, t.ID) }))
}

// Template is a ready-made integration.
type Template struct {
	ID          string            `json:"id"`
	Title       string            `json:"title"`
	Category    string            `json:"category" doc:"Its heading in the gallery."`
	Description string            `json:"description"`
	Recommended bool              `json:"recommended" doc:"It is marked as such in the gallery."`
	Requested   bool              `json:"requested" doc:"The caller has asked for it."`
	Guide       string            `json:"guide,omitempty" doc:"How to set it up, in Markdown. For those who may add it."`
	Settings    []TemplateSetting `json:"settings,omitempty" nullable:"false" doc:"Values that only the company knows. For those who may add it."`
	Areas       []TemplateArea    `json:"areas,omitempty" nullable:"false" doc:"The parts to choose from. For those who may add it."`
	Examples    []string          `json:"examples,omitempty" nullable:"false" doc:"Requests that it can answer."`
	Data        string            `json:"data,omitempty" doc:"What leaves the company."`
	NeedsApp    bool              `json:"needs_app" doc:"The company must register an app with the vendor."`
}

// TemplateArea is a part of a service that can be left out.
type TemplateArea struct {
	Name   string   `json:"name" doc:"Its entry in a new integration's areas."`
	Label  string   `json:"label"`
	Scopes []string `json:"scopes" nullable:"false" doc:"The OAuth scopes that it asks for."`
}

// TemplateSetting is a value that only the company knows.
type TemplateSetting struct {
	Name    string   `json:"name" doc:"Its key in a new integration's settings."`
	Label   string   `json:"label"`
	Default string   `json:"default,omitempty" doc:"The value if none is given."`
	Choices []string `json:"choices,omitempty" nullable:"false" doc:"If there are any, the only values allowed."`
}

func listTemplates(c *call, in *Browsing) (List[Template], error) {
	requested, err := templates.RequestedBy(c.scope, c.view.Person.ID)
	found := slices.DeleteFunc(c.Templates.All(), func(t *templates.Template) bool {
		return !models.Contains(t.ID+" "+t.Title+" "+t.Description.In(c.lang), in.Search)
	})
	return pageOf(found, in.Paged, func(t *templates.Template) string { return t.ID }, func(t *templates.Template) Template {
		shown := Template{ID: t.ID, Title: t.Title, Category: t.Category, Description: t.Description.In(c.lang), Recommended: t.Recommended, Requested: slices.Contains(requested, t.ID)}
		shown.Examples, shown.Data, shown.NeedsApp = each(t.Examples, func(w templates.Words) string { return w.In(c.lang) }), t.Data.In(c.lang), t.Auth.App
		if c.clerk().Builders() == nil {
			shown.Areas = each(t.Areas, func(a templates.Area) TemplateArea { return TemplateArea{a.Name, a.Label.In(c.lang), a.Scopes} })
			shown.Guide = t.Guide.In(c.lang)
			shown.Settings = each(t.Settings, func(s templates.Setting) TemplateSetting {
				return TemplateSetting{s.Name, s.Label.In(c.lang), s.Default, s.Choices}
			})
		}
		return shown
	}), err
}

// ByTemplate is an address that names one.
type ByTemplate struct {
	ID string `path:"template"`
}

func onTemplate(change func(*models.Tx, *templates.Template) error) func(*call, *ByTemplate) error {
	return func(c *call, in *ByTemplate) error {
		template := c.Templates.Find(in.ID)
		if template == nil {
			return models.ErrNotFound
		}
		return c.write(func(tx *models.Tx) error { return change(tx, template) })
	}
}
