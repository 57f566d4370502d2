package console

import (
	"bytes"
	"encoding/json"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"

	"errand/integrations/templates"
)

func indented(text []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

func listOffers(r *request) error {
	offers, err := r.clerk().Offers(r.value("tool"))
	if err != nil {
		return err
	}
	if len(offers) == 0 {
		r.Flash.Text = r.T("tools.none_listed", "Integration", r.source.Title)
	}
	return r.showTools(offers)
}

// guide returns nil if there is none. The renderer leaves out raw HTML and script links.
func (r *request) guide(template *templates.Template) templ.Component {
	var html bytes.Buffer
	if template == nil || goldmark.Convert([]byte(template.Guide.In(r.Lang)), &html) != nil || html.Len() == 0 {
		return nil
	}
	return templ.Raw(html.String())
}
