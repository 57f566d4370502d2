package access

import (
	"cmp"
	"maps"
	"slices"

	"errand/integrations/catalog"
	"errand/integrations/effects"
	"errand/locales"
	"errand/models"
)

// SetEffect lets an editor say what a tool's card shows, or with the zero value that it shows only
// the arguments. It returns what they should know before that holds. A refusal of one key is an effects.Fault.
func SetEffect(tx *models.Tx, of *models.Integration, name string, effect models.Effect) ([]locales.Text, error) {
	tools, err := ToolsOf(tx.Scope, of)
	if err = cmp.Or(err, effects.Check(effect)); err != nil {
		return nil, err
	}
	find := func(name string) (*Tool, error) {
		if at := slices.IndexFunc(tools, func(t *Tool) bool { return t.Name == name }); at >= 0 {
			return tools[at], nil
		}
		return nil, noToolNamed(tools, name)
	}
	if _, set := of.Effects[name]; !set { // that of a withdrawn tool can still be removed
		_, err = find(name)
	}
	if effect.Before != nil {
		read, unknown := find(effect.Before.Tool)
		if unknown == nil && !read.ReadOnly {
			unknown = locales.E("effects.no_read", "Tool", read.Called())
		}
		err = cmp.Or(err, effects.Blame("before.tool", unknown))
	}
	if effect.Undo != nil {
		_, unknown := find(effect.Undo.Tool)
		err = cmp.Or(err, effects.Blame("undo.tool", unknown))
	}
	if err != nil {
		return nil, err
	}
	after, _, err := catalog.Put(tx, of.Name, nil, func(i *models.Integration) {
		all := map[string]models.Effect{}
		maps.Copy(all, i.Effects)
		all[name] = effect
		i.Effects = effects.Tidy(all)
	})
	if err != nil {
		return nil, err
	}
	return catalog.Effects(tx.Scope, of, after)
}
