package google

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/integrations/effects"
	"errand/integrations/kind"
	"errand/integrations/templates"
	"errand/models/yamlfile"
)

func TestTheTemplateFitsTheTools(t *testing.T) {
	shelf, err := templates.Load("")
	require.NoError(t, err)
	template := shelf["google-workspace"]()
	scopes, err := template.Scopes(nil)
	require.NoError(t, err)
	assert.ElementsMatch(t, allScopes(), scopes)
	for name := range template.ReachesOutsiders {
		assert.True(t, slices.ContainsFunc(offered(), func(tool kind.Tool) bool { return tool.Name == name && !tool.ReadOnly }), name)
	}

	for name, effect := range template.Effects {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			values := effects.Values{Arguments: gjson.Parse(d.examples()[name].arguments)}
			filled := func(tool string, arguments yamlfile.JSON) gjson.Result {
				given, err := effects.Fill(arguments, values)
				require.NoError(t, err)
				return d.ok(tool, "%s", given)
			}
			if effect.Before != nil {
				values.Record = filled(effect.Before.Tool, effect.Before.Arguments)
				if name != "files_upload" { // whose example names no folder
					assert.NotEmpty(t, values.Record.Get(effect.Before.Show[0]).String())
				}
			}
			if values.Result = d.ok(name, values.Arguments.Raw); effect.Undo == nil {
				return
			}
			filled(effect.Undo.Tool, effect.Undo.Arguments)
			if effect.Before != nil {
				assert.Equal(t, values.Record.Raw, filled(effect.Before.Tool, effect.Before.Arguments).Raw)
			}
		})
	}
}
