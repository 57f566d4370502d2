package console

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/a-h/templ"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"

	"errand/approvals"
	"errand/integrations/kind"
	"errand/integrations/templates"
	"errand/locales"
	"errand/models"
)

// pendingTool is a definition that waits to be accepted. Before is nil for a new tool.
type pendingTool struct {
	before *kind.Tool
	after  kind.Tool
	digest models.ID
}

func (p *pendingTool) read(row *models.Tool) error {
	p.digest = models.DeriveID(row.Offered)
	return cmp.Or(json.Unmarshal([]byte(cmp.Or(row.Accepted, "null")), &p.before), json.Unmarshal([]byte(row.Offered), &p.after))
}

func indented(text []byte) string {
	var out bytes.Buffer
	if json.Indent(&out, text, "", "  ") != nil {
		return string(text)
	}
	return out.String()
}

// offer is a resource or a prompt.
type offer struct{ title, detail string }

// listOffers asks with the viewer's own account, as each account may see others.
func listOffers(r *request) error {
	_, tool := r.view.Tool(r.value("tool"))
	if tool == nil || !tool.Role.Lists() {
		return locales.E("tools.cannot_list")
	}
	went, err := r.Gate.Submit(r.ctx, approvals.Request{ID: models.NewID(), Actor: r.actor, Tool: tool.Handle, Direct: true, Confirmed: true})
	if err != nil {
		return err
	}
	if went.State != models.Done {
		return locales.E("tools.list_failed", "Cause", locales.Join(went.Problem, locales.Text{Literal: went.Result.Text}))
	}
	var offers []offer
	for _, entry := range gjson.Get(went.Result.Text, "[resources,resourceTemplates,prompts].@flatten").Array() {
		offers = append(offers, offer{cmp.Or(entry.Get("title").Str, entry.Get("name").Str), cmp.Or(entry.Get("uri").Str, entry.Get("uriTemplate").Str, entry.Get("description").Str)})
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
