package microsoft_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/integrations/effects"
	"errand/integrations/kind"
	"errand/integrations/templates"
	"errand/models/yamlfile"
)

func template(t *testing.T) *templates.Template {
	shelf, err := templates.Load("")
	require.NoError(t, err)
	return shelf.Find("microsoft-365")
}

func TestEachAreaAsksForWhatItsToolsNeed(t *testing.T) {
	shipped, reached := template(t), map[string]kind.Tool{}
	for _, area := range shipped.Areas {
		var needed []string
		for name, tool := range offered() {
			if kind.Covers(slices.Concat(shipped.Auth.Scopes, area.Scopes), tool.Scopes) {
				reached[name], needed = tool, append(needed, tool.Scopes...)
			}
		}
		require.Subset(t, needed, area.Scopes, area.Name)
	}
	require.Equal(t, offered(), reached)
	require.Subset(t, slices.Collect(maps.Keys(offered())), slices.Collect(maps.Keys(shipped.ReachesOutsiders)))
}

// Each effect's read finds the fields that it shows, and each inverse works on its action's result.
func TestEffectsFitTheTools(t *testing.T) {
	for name, effect := range template(t).Effects {
		x := newTenant(t)
		given := x.furnish()[name]
		if name == "calendar_respond" {
			x.call(name, given.with("response", "tentative"))
		}
		raw, err := json.Marshal(given)
		require.NoError(t, err)
		values := effects.Values{Arguments: gjson.ParseBytes(raw)}
		follow := func(tool string, with yamlfile.JSON) gjson.Result {
			filled, err := effects.Fill(with, values)
			require.NoError(t, err, name)
			var next args
			require.NoError(t, json.Unmarshal(filled, &next))
			return x.call(tool, next)
		}
		if read := effect.Before; read != nil {
			values.Record = follow(read.Tool, read.Arguments)
			for _, field := range read.Show {
				require.True(t, values.Record.Get(field).Exists(), "%s shows %s", name, field)
			}
		}
		if values.Result = x.call(name, given); effect.Undo != nil {
			follow(effect.Undo.Tool, effect.Undo.Arguments)
			if read := effect.Before; read != nil {
				require.Equal(t, values.Record.Raw, follow(read.Tool, read.Arguments).Raw, name)
			}
		}
	}
}
