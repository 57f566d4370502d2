package console

import (
	"bytes"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"

	"errand/integrations/templates"
	"errand/models"
)

// guide returns nil if there is none. The renderer leaves out raw HTML and script links.
func (r *request) guide(template *templates.Template) templ.Component {
	var html bytes.Buffer
	if template == nil || goldmark.Convert([]byte(template.Guide.In(r.Lang)), &html) != nil || html.Len() == 0 {
		return nil
	}
	return templ.Raw(html.String())
}

func guideTab(r *request) error {
	guide := r.guide(r.Templates.Find(r.source.Template))
	if guide == nil {
		return models.ErrNotFound
	}
	return r.render(r.source.Title, func() templ.Component { return guidePage(r, guide) })
}
