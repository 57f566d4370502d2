package attention_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/attention"
	"errand/cmd/errand/e2e/peers"
	"errand/locales"
	"errand/models"
	"errand/models/seal"
)

func TestARolloutStallsOnlyOnThoseWhoAreStillAssigned(t *testing.T) {
	const byName, ownGroup, otherGroup = "name", "own group", "other group"
	cases := []struct {
		name, to                                            string
		onlyShared, guest, deactivated, connected, recently bool
		stalls                                              bool
	}{
		{name: "by name", to: byName, stalls: true},
		{name: "in a group", to: ownGroup, stalls: true},
		{name: "as one of everyone", to: "everyone", stalls: true},
		{name: "a guest in a group", to: ownGroup, guest: true, stalls: true},
		{name: "now a guest", to: "everyone", guest: true},
		{name: "left the group", to: otherGroup},
		{name: "no longer assigned", to: byName, onlyShared: true},
		{name: "deactivated", to: byName, deactivated: true},
		{name: "connected", to: byName, connected: true},
		{name: "reminded lately", to: byName, recently: true},
	}
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		want, got := map[string]locales.Text{}, map[string]locales.Text{}
		for _, c := range cases {
			require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error {
				person := &models.Person{Email: c.name, Guest: c.guest, Active: !c.deactivated}
				own, other := &models.Group{Name: c.name}, &models.Group{Name: "not " + c.name}
				err := errors.Join(models.Insert(tx, person), models.Insert(tx, own, other))
				of := &models.Integration{Name: c.name, Title: c.name, OwnerID: person.ID, Enabled: true}
				if err = errors.Join(err, models.Insert(tx, of)); c.connected {
					err = errors.Join(err, models.Insert(tx, &models.Account{IntegrationID: of.ID, OwnerID: person.ID}))
				}
				reminded := &models.Assignee{PersonID: person.ID, IntegrationID: of.ID, FirstAt: tx.Now.Add(-8 * 24 * time.Hour)}
				if c.recently {
					reminded.FirstAt = tx.Now
				}
				audience := map[string]models.ID{byName: person.ID, ownGroup: own.ID, otherGroup: other.ID, "everyone": models.Everyone}[c.to]
				return errors.Join(err, models.Insert(tx, reminded),
					models.Insert(tx, &models.Membership{PersonID: person.ID, GroupID: own.ID}),
					models.Insert(tx, &models.Share{IntegrationID: of.ID, Audience: audience, Assigned: !c.onlyShared}))
			}))
			if c.stalls {
				want[c.name] = locales.T("home.stalled", "Count", 1)
			}
		}
		matters, err := attention.Gather(store.Read(t.Context(), store.Home), &models.Workspace{}, nil)
		require.NoError(t, err)
		for _, matter := range matters {
			got[matter.Title] = matter.Text
		}
		assert.Equal(t, want, got)
	})
}
