package api

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"errand/integrations/access"
	"errand/integrations/effects"
	"errand/models"
)

func effectRoutes(r *routes) {
	const all = " /integrations/{integration}/effects"
	r = r.behind(editors)
	route(r, "list-effects", "GET"+all, models.MayRead, func(c *call, in *Paged) (List[ToolEffect], error) {
		return pageOf(slices.Sorted(maps.Keys(c.source.Effects)), *in, func(tool string) string { return tool }, func(tool string) ToolEffect {
			return ToolEffect{tool, c.source.Effects[tool]}
		}), nil
	})
	command(r, "set-effect", "PUT"+all+"/{tool}", models.MayWrite, func(c *call, in *struct {
		Tool string `path:"tool" doc:"Its name, not its handle."`
		Confirming
		Body models.Effect
	}) error {
		return c.setEffect(in.Tool, in.Body, in.Confirming)
	})
	command(r, "delete-effect", "DELETE"+all+"/{tool}", models.MayWrite, func(c *call, in *struct {
		Tool string `path:"tool" doc:"Its name, not its handle."`
	}) error {
		return c.setEffect(in.Tool, models.Effect{}, Confirming{})
	})
}

// ToolEffect is what one tool's card shows.
type ToolEffect struct {
	Tool   string        `json:"tool" doc:"Its name, not its handle."`
	Effect models.Effect `json:"effect" doc:"Its view, the read of its record, and its inverse."`
}

func (c *call) setEffect(tool string, effect models.Effect, in Confirming) error {
	return c.clerk().Change(c.source.ID, func(tx *models.Tx, of *models.Integration) error {
		onOthers, err := access.SetEffect(tx, of, tool, effect)
		if fault, ok := errors.AsType[effects.Fault](err); ok {
			return at(fault.Key, err)
		}
		return cmp.Or(err, in.agree(onOthers))
	})
}
