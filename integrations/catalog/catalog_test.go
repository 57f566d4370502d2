package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

func TestABuilderReachesOnlyPublicAddresses(t *testing.T) {
	inOffice(t, func(o *office) {
		asIs := func(*models.Integration) {}
		assert.ErrorContains(o, o.put(o.member, asIs), "Only builders and admins")
		assert.ErrorContains(o, o.put(o.builder, func(i *models.Integration) { i.Connection.URL, i.Connection.Command = "", []string{"x"} }), "Only an admin")
		refused := func() {
			o.Helper()
			handshakes := o.desk.Handshakes()
			assert.Contains(o, o.examine(o.stored()).Problem.In(locales.English), "Only an admin can point")
			assert.Equal(o, handshakes, o.desk.Handshakes())
		}
		vet := func(tx *models.Tx) error { return Vet(tx, &models.Integration{Name: "desk"}) }

		require.NoError(o, o.put(o.builder, asIs))
		refused()
		assert.ErrorContains(o, o.Store.Write(o.Context(), o.builder, vet), "Only an admin")

		require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.HealthURL = o.desk.URL }))
		o.must(o.admin, vet)
		require.NoError(o, o.put(o.builder, func(i *models.Integration) { i.Title, i.HealthURL = "Desk", "" }))
		assert.Equal(o, models.Healthy, o.examine(o.stored()).State, "the builder has entered no address")

		require.NoError(o, o.put(o.builder, func(i *models.Integration) { i.HealthURL = o.desk.URL }))
		e := o.examine(o.stored())
		assert.Contains(o, e.Problem.In(locales.English), "Only an admin can point")
		assert.Len(o, e.Offer.Tools, 1, "the limit is on the health address alone")
		require.NoError(o, o.put(o.builder, func(i *models.Integration) { i.HealthURL = "" }))
		assert.False(o, o.stored().AwaitsVetting() || o.stored().Fails())

		require.NoError(o, o.put(o.builder, func(i *models.Integration) { i.Connection.URL += "?other" }))
		refused()
		assert.True(o, o.stored().Unvetted)
	})
}

func TestWhatWouldBeSentWronglyIsRefused(t *testing.T) {
	inOffice(t, func(o *office) {
		token := []models.Parameter{{Name: "token", In: models.InHeader, Type: models.TextParameter, From: models.FromAccount}}
		for want, c := range map[string]models.Connection{
			"value of ${input:key}":       {Command: []string{"x", "--key", "${input:key}"}},
			"value of ${workspaceFolder}": {Command: []string{"x"}, Parameters: []models.Parameter{{Name: "ROOT", In: models.InEnv, Value: "${workspaceFolder}"}}},
			"Nothing fills in “team”":     {URL: o.desk.URL + "/{team}"},
			"Nothing fills in “secret2”":  {Command: []string{"x", "--key", "{secret2}", "--format", "{name}"}},
			"is used twice":               {URL: o.desk.URL + "?token=k3y", Parameters: token},
		} {
			c.Auth.Type = models.NoAuth
			assert.ErrorContains(o, o.put(o.admin, func(i *models.Integration) { i.Connection = c }), want)
		}
		assert.ErrorContains(o, o.put(o.admin, func(i *models.Integration) { i.HealthURL = o.desk.URL + "?token=k3y" }), "would not be sealed")
	})
}

func TestAProgramKeepsItsSecretsThroughAChangeOfFlags(t *testing.T) {
	inOffice(t, func(o *office) {
		run := func(command ...string) map[string]string {
			require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.Connection.URL, i.Connection.Command = "", command }))
			held, err := accounts.Unseal(o.Store, o.stored().Row, o.stored().Sealed)
			require.NoError(o, err)
			return held.Values
		}
		run("x", "--api-key", "first")
		assert.Equal(o, map[string]string{"secret2": "first", "secret3": "second"}, run("x", "--token", "second", "--api-key", "{secret2}", "--verbose"))
		assert.Empty(o, run("y", "--api-key", "{secret2}"))
	})
}
