package api

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"errand/admin/manage"
	"errand/approvals"
	"errand/approvals/policy"
	"errand/integrations/access"
	"errand/integrations/catalog"
	"errand/integrations/kind"
	"errand/models"
)

func toolRoutes(r *routes) {
	safeguardRoutes(r)
	effectRoutes(r)
	const one = " /integrations/{integration}"
	r = r.behind(users)
	route(r, "list-tools", "GET"+one+"/tools", models.MayRead, listTools)
	route(r, "get-own-permissions", "GET"+one+"/own-permissions", models.MayRead, func(c *call, _ *struct{}) (Permissions, error) { return permissionsOf(c.source.Preferred), nil })
	route(r, "change-own-permissions", "PATCH"+one+"/own-permissions", models.MayWrite, changeOwnPermissions)
	command(r, "reset-own-permissions", "DELETE"+one+"/own-permissions", models.MayWrite, func(c *call, _ *struct{}) error { return c.clerk().Change(c.source.ID, access.ResetPreferences) })
	r = r.behind(editors)
	route(r, "get-permissions", "GET"+one+"/permissions", models.MayRead, func(c *call, _ *struct{}) (Permissions, error) { return permissionsOf(c.source.Permissions), nil })
	route(r, "change-permissions", "PATCH"+one+"/permissions", models.MayWrite, changePermissions)
	command(r, "reclassify-tool", "PATCH"+one+"/tools/{tool}", models.MayWrite, reclassify)
	route(r, "list-pending-tools", "GET"+one+"/pending-tools", models.MayRead, listPendingTools)
	command(r, "accept-tool", "POST"+one+"/pending-tools/{tool}/accept", models.MayWrite, acceptTool)
	// These two call a tool with the caller's account.
	route(r, "list-resources", "GET"+one+"/resources", models.MayChat, listOffers(kind.ListResources))
	route(r, "list-prompts", "GET"+one+"/prompts", models.MayChat, listOffers(kind.ListPrompts))
}

// Definition is a tool as its source describes it.
type Definition struct {
	Name        string          `json:"name" doc:"Its name within the integration, which addresses and permissions take."`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description"`
	Action      bool            `json:"action" doc:"It may change something. Otherwise it is a read."`
	InputSchema json.RawMessage `json:"input_schema" doc:"The JSON Schema of its arguments."`
}

func definitionOf(t kind.Tool) Definition {
	return Definition{t.Name, t.Title, t.Description, !t.ReadOnly, t.Schema}
}

// Tool is an accepted one.
type Tool struct {
	Definition
	Handle       string            `json:"handle" doc:"Its name across integrations, as chat, rules and the audit have it."`
	Permission   models.Permission `json:"permission" enum:"allow,confirm,always-confirm,approve,deny" doc:"What holds for the caller, given set, own and floor."`
	Set          models.Permission `json:"set" enum:"allow,confirm,always-confirm,approve,deny" doc:"What the integration's editors have set."`
	Own          models.Permission `json:"own,omitempty" enum:"allow,confirm,always-confirm,approve,deny" doc:"What the caller has set for themselves."`
	Floor        models.Permission `json:"floor,omitempty" enum:"confirm,always-confirm,approve,deny" doc:"The loosest permission that locks and workspace rules leave."`
	Locked       bool              `json:"locked" doc:"A template or the operator has denied it, beyond anyone's change."`
	Drifted      bool              `json:"drifted" doc:"Its source now offers another schema or read-only mark than was accepted. See pending-tools."`
	Reclassified bool              `json:"reclassified" doc:"An editor has overruled its source on whether it is an action."`
}

func listTools(c *call, in *Browsing) (List[Tool], error) {
	return pageOf(c.clerk().Tools(c.source, in.Search), in.Paged, func(t *access.Tool) string { return t.Name }, func(t *access.Tool) Tool {
		f := approvals.Facts(c.source, t)
		return Tool{definitionOf(t.Tool), t.Handle, policy.Rule(f).Permission, f.Set(), f.Wish(), f.Floor(), f.Locked(), t.Drifted, t.Reclassified}
	}), nil
}

// ToolChange says whether a tool is an action, whatever its source says.
type ToolChange struct {
	Action bool `json:"action" doc:"True for an action and false for a read, whatever its source says."`
}

func reclassify(c *call, in *struct {
	Tool string `path:"tool" doc:"Its name, not its handle."`
	Confirming
	Body ToolChange
}) error {
	class := models.AsRead
	if in.Body.Action {
		class = models.AsAction
	}
	return c.clerk().Change(c.source.ID, func(tx *models.Tx, of *models.Integration) error {
		effects, err := access.Reclassify(tx, of, in.Tool, class)
		return cmp.Or(err, in.agree(effects))
	})
}

// Level is a permission, or "default" for none.
type Level string

const byDefault Level = "default"

// Schema implements huma.SchemaProvider, as a map's values can have no tag.
func (Level) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: []any{string(byDefault), string(models.Allow), string(models.Confirm), string(models.AlwaysConfirm), string(models.Approve), string(models.Deny)}}
}

// Permissions are set for a group, which clears its tools' own, and then for single tools by name.
type Permissions struct {
	Reads   Level            `json:"reads,omitempty" doc:"For all reads. Setting it clears their single values."`
	Actions Level            `json:"actions,omitempty" doc:"For all actions. Setting it clears their single values."`
	Tools   map[string]Level `json:"tools,omitempty" maxProperties:"200" doc:"For single tools, by name and not by handle. They are set after the groups."`
}

func permissionsOf(p models.Permissions) Permissions {
	shown := Permissions{cmp.Or(Level(p.Reads), byDefault), cmp.Or(Level(p.Actions), byDefault), map[string]Level{}}
	for name, value := range p.Tools {
		shown.Tools[name] = Level(value)
	}
	return shown
}

func (p Permissions) settings() (settings []access.Setting) {
	add := func(target access.Target, level Level) {
		switch level {
		case "":
		case byDefault:
			settings = append(settings, access.Setting{Target: target})
		default:
			settings = append(settings, access.Setting{Target: target, Value: models.Permission(level)})
		}
	}
	add(access.Target{}, p.Reads)
	add(access.Target{Actions: true}, p.Actions)
	for _, name := range slices.Sorted(maps.Keys(p.Tools)) {
		add(access.Target{Tool: cmp.Or(name, `""`)}, p.Tools[name]) // no name would mean the reads
	}
	return settings
}

func (c *call) permit(steps []func(*models.Tx, *models.Integration) error, show func(*access.Source) models.Permissions) (Permissions, error) {
	if err := c.clerk().Change(c.source.ID, steps...); err != nil {
		return Permissions{}, at("tools", err)
	}
	source, err := c.clerk().Load(c.source.ID)
	if err != nil {
		return Permissions{}, err
	}
	return permissionsOf(show(source)), nil
}

func changePermissions(c *call, in *with[Permissions]) (Permissions, error) {
	steps := each(in.Body.settings(), func(s access.Setting) func(*models.Tx, *models.Integration) error {
		return func(tx *models.Tx, of *models.Integration) error {
			return access.SetPermission(tx, of, s.Target, s.Value)
		}
	})
	return c.permit(steps, func(s *access.Source) models.Permissions { return s.Permissions })
}

func changeOwnPermissions(c *call, in *with[Permissions]) (Permissions, error) {
	var steps []func(*models.Tx, *models.Integration) error
	if settings := in.Body.settings(); settings != nil {
		steps = append(steps, func(tx *models.Tx, of *models.Integration) error { return access.Prefer(tx, of, settings...) })
	}
	return c.permit(steps, func(s *access.Source) models.Permissions { return s.Preferred })
}

// PendingTool is a definition that waits to be accepted.
type PendingTool struct {
	Before *Definition `json:"before,omitempty" doc:"The accepted definition. A new tool has none."`
	After  Definition  `json:"after" doc:"The definition that waits."`
	Digest models.ID   `json:"digest" doc:"Identifies after. Send it to accept the tool."`
}

func listPendingTools(c *call, in *Browsing) (List[PendingTool], error) {
	revisions, more, err := catalog.Revisions(c.scope, c.source.Integration, in.paging())
	return listOf(revisions, more, func(r catalog.Revision) string { return r.After.Name }, func(r catalog.Revision) PendingTool {
		pending := PendingTool{After: definitionOf(r.After), Digest: r.Digest}
		if r.Before != nil {
			pending.Before = new(definitionOf(*r.Before))
		}
		return pending
	}), err
}

// Acceptance names the definition that the caller has seen.
type Acceptance struct {
	Digest models.ID `json:"digest" doc:"The pending tool's, so that only a definition that was seen is accepted."`
}

func acceptTool(c *call, in *struct {
	Tool string `path:"tool" doc:"Its name, not its handle."`
	Body Acceptance
}) error {
	return at("digest", c.clerk().Change(c.source.ID, func(tx *models.Tx, of *models.Integration) error {
		return catalog.AcceptTool(tx, of, in.Tool, in.Body.Digest)
	}))
}

// Offer is a resource or a prompt.
type Offer struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	URI         string `json:"uri,omitempty" doc:"A resource's address or address template."`
	Description string `json:"description,omitempty"`
}

func listOffers(role kind.Role) func(*call, *Paged) (List[Offer], error) {
	return func(c *call, in *Paged) (_ List[Offer], err error) {
		var offers []manage.Offer
		if found := slices.IndexFunc(c.source.Tools, func(t *access.Tool) bool { return t.Role == role }); found >= 0 {
			offers, err = c.clerk().Offers(c.source.Tools[found].Handle)
		}
		return pageOf(offers, *in, func(o manage.Offer) string { return o.Name }, func(o manage.Offer) Offer { return Offer(o) }), err
	}
}
