package catalog

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/accounts"
	"errand/models"
)

func TestOnlyALapsedDraftGoesAndLeavesNothingBehind(t *testing.T) {
	inOffice(t, func(o *office) {
		draft := func() (of *models.Integration) {
			o.must(o.admin, func(tx *models.Tx) (err error) {
				of, err = Draft(tx, func(i *models.Integration) {
					i.Title, i.Connection.URL, i.Connection.Auth = "Help Desk", o.desk.URL, models.NewAuth(models.TokenAuth, "", nil)
				})
				require.NoError(o, err)
				_, _, err = accounts.Put(tx, of, accounts.Name{}, accounts.Credentials{Secret: "k3y"}, nil)
				return err
			})
			require.Len(o, o.examine(of).Offer.Tools, 1)
			return of
		}
		lapsed, first, second, fresh := draft(), draft(), draft(), draft()
		o.must(o.admin, func(tx *models.Tx) error {
			age := tx.Where("id <> ?", fresh.ID).Model(&models.Integration{}).UpdateColumn("draft_until", tx.Now-1)
			return errors.Join(age.Error, Publish(tx, first), Publish(tx, second))
		})
		require.NoError(o, o.dropDrafts(o.Context()))

		var names, on []string
		require.NoError(o, o.scope().All().Table("integrations").Order("id").Pluck("name", &names).Error)
		require.NoError(o, o.scope().Where("enabled").Table("integrations").Order("id").Pluck("name", &on).Error)
		assert.Equal(o, []string{"help-desk", "help-desk-2", fresh.Name}, names)
		assert.Equal(o, names[:2], on)
		var titles, added, drafted []string
		require.NoError(o, errors.Join(
			o.scope().Where("enabled").Table("integrations").Order("id").Pluck("title", &titles).Error,
			o.scope().Where("event = 'integration.created'").Table("audit_events").Order("id").Pluck("subject", &added).Error,
			o.scope().Where("subject LIKE 'draft-%'").Table("audit_events").Pluck("event", &drafted).Error,
		))
		assert.Equal(o, []string{"Help Desk", "Help Desk 2"}, titles)
		assert.Equal(o, on, added)
		assert.Empty(o, drafted)
		for _, table := range []string{"accounts", "tools"} {
			var owners []models.ID
			require.NoError(o, o.scope().All().Table(table).Pluck("integration_id", &owners).Error)
			assert.Len(o, owners, 3, table)
			assert.NotContains(o, owners, lapsed.ID, table)
		}
	})
}

func TestAnyTitleGivesAValidName(t *testing.T) {
	for title, want := range map[string]string{
		"Büro & Straße": "buero-strasse", "3M": "mcp-3m", "X": "mcp-x", "日本": "mcp", strings.Repeat("abc ", 20): strings.Repeat("abc-", 7) + "abc",
	} {
		assert.Equal(t, want, nameFor(&models.Integration{Kind: models.MCPKind, Title: title}))
	}
}
