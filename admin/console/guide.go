package console

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"

	"errand/integrations/access"
	"errand/integrations/kind"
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
	if r.guide(r.origin()) == nil {
		return models.ErrNotFound
	}
	return r.render(r.source.Title, func() templ.Component { return guidePage(r, r.origin()) })
}

func shortScopes(scopes []string) string {
	names := make([]string, len(scopes))
	for at, scope := range scopes {
		names[at] = path.Base(scope)
	}
	return strings.Join(names, ", ")
}

func (r *request) areasLacking(account access.Usable) string {
	var names []string
	lacking := slices.DeleteFunc(slices.Clone(account.Of.Scopes()), func(scope string) bool { return kind.Covers(account.Scopes, []string{scope}) })
	for _, area := range r.origin().Areas {
		if slices.ContainsFunc(area.Scopes, func(scope string) bool { return slices.Contains(lacking, scope) }) {
			names = append(names, area.Label.In(r.Lang))
		}
	}
	return either(names == nil, shortScopes(lacking), strings.Join(names, "; "))
}
