package manage

import (
	"cmp"

	"github.com/tidwall/gjson"

	"errand/approvals"
	"errand/locales"
	"errand/models"
)

// Offer is a resource or a prompt.
type Offer struct{ Name, Title, URI, Description string }

// Offers calls a tool that lists them. It asks with the person's own account, as each account may see others.
func (k Clerk) Offers(handle string) (offers []Offer, err error) {
	_, tool := k.view.Tool(handle)
	if tool == nil || !tool.Role.Lists() {
		return nil, locales.E("tools.cannot_list")
	}
	went, err := k.parts.Gate.Submit(k.ctx, approvals.Request{ID: models.NewID(), Actor: k.actor, Tool: tool.Handle, Direct: true, Confirmed: k.actor.Token == ""})
	if err != nil {
		return nil, err
	}
	if went.State != models.Done {
		return nil, locales.E("tools.list_failed", "Cause", locales.Join(went.Problem, locales.Text{Literal: went.Result.Text}))
	}
	for _, entry := range gjson.Get(went.Result.Text, "[resources,resourceTemplates,prompts].@flatten").Array() {
		offers = append(offers, Offer{entry.Get("name").Str, entry.Get("title").Str, cmp.Or(entry.Get("uri").Str, entry.Get("uriTemplate").Str), entry.Get("description").Str})
	}
	return offers, nil
}
