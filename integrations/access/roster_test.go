package access_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/access"
	"errand/models"
	"errand/models/seal"
)

func TestNobodyIsListedBothByNameAndInAGroup(t *testing.T) {
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		write := func(change func(*models.Tx) error) {
			require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, change))
		}
		of := &models.Integration{Row: models.Row{ID: "desk"}, OwnerID: "owner"}
		write(func(tx *models.Tx) (err error) {
			for _, id := range []models.ID{"owner", "named", "keeps", "plain", "guest", "outside", "gone"} {
				err = errors.Join(err, models.Insert(tx, &models.Person{Row: models.Row{ID: id}, Email: string(id), Guest: id == "guest", Active: id != "gone"}))
			}
			err = errors.Join(err, models.Insert(tx, of), models.Insert(tx, &models.Group{Row: models.Row{ID: "team"}}))
			for _, id := range []models.ID{"named", "keeps", "plain", "gone"} {
				err = errors.Join(err, models.Insert(tx, &models.Membership{PersonID: id, GroupID: "team"}))
			}
			for _, id := range []models.ID{"keeps", "guest", "outside"} {
				err = errors.Join(err, models.Insert(tx, &models.Account{IntegrationID: of.ID, OwnerID: id}))
			}
			return err
		})
		roster := access.Roster{Scope: store.Read(t.Context(), store.Home), Of: of, Viewer: models.Actor{Person: &models.Person{Row: models.Row{ID: "owner"}, Active: true}}}
		listed := func(group models.ID) (ids []models.ID) {
			seats, _, err := roster.Seats(group, models.Paging{})
			require.NoError(t, err)
			for _, seat := range seats {
				ids = append(ids, seat.Person.ID)
			}
			return ids
		}
		for _, step := range []struct {
			shareWith    models.ID
			byName, team []models.ID
		}{
			{"named", []models.ID{"owner", "guest", "keeps", "named", "outside"}, []models.ID{"plain"}},
			{"team", []models.ID{"owner", "guest", "named", "outside"}, []models.ID{"keeps", "plain"}},
			{models.Everyone, []models.ID{"owner", "guest", "named"}, []models.ID{"keeps", "plain"}},
		} {
			write(func(tx *models.Tx) error {
				return models.Insert(tx, &models.Share{IntegrationID: of.ID, Audience: step.shareWith})
			})
			assert.Equal(t, step.byName, listed(""), step.shareWith)
			assert.Equal(t, step.team, listed("team"), step.shareWith)
		}
		assert.Equal(t, []models.ID{"keeps", "outside", "plain"}, listed(models.Everyone))

		connected, err1 := roster.Connected()
		blocks, err2 := roster.Blocks(connected)
		require.NoError(t, errors.Join(err1, err2))
		require.Len(t, blocks, 2)
		assert.Equal(t, []int{5, 2, 3, 1}, []int{blocks[0].Members, blocks[0].Connected, blocks[1].Members, blocks[1].Connected})
	})
}
