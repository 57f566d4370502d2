package teams

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/surface"
	"errand/bot/teams/teamsfake"
	"errand/models"
)

func TestEachObstacleIsListedUntilThePersonIsReached(t *testing.T) {
	n := newOffice(t)
	store := n.config.Store
	const email = "o'neil@example.com"
	require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error {
		return models.Insert(tx, &models.Person{Email: email, Active: true})
	}))
	listed := func() (reasons []string) {
		all, err := Unreachables(store.Read(t.Context(), store.Home), teamsfake.AppID, 10)
		require.NoError(t, err)
		for _, person := range all {
			reasons = append(reasons, person.Email+" "+person.Why.ID)
		}
		return reasons
	}
	fails := func(why obstacle) {
		t.Helper()
		_, _, err := n.app.Locate(t.Context(), email)
		assert.ErrorIs(t, err, surface.ErrUndeliverable)
		assert.Equal(t, []string{email + " teams.obstacle." + string(why)}, listed())
	}

	n.Forbid(teamsfake.FindUser)
	fails(mayNotLookUp)
	n.Mend(teamsfake.FindUser)
	fails(noUser)
	neil := n.AddUser(teamsfake.User{Email: email, NoApp: true})
	fails(unheard)
	n.ana.DM("hello")
	n.Unlist()
	fails(notInCatalog)
	n.Mend(teamsfake.FindApp)
	n.Forbid(teamsfake.Install)
	fails(mayNotInstall)
	n.Mend(teamsfake.Install)

	user, profile, err := n.app.Locate(t.Context(), email)
	require.NoError(t, err)
	assert.Equal(t, []string{neil.ID, email}, []string{user, profile.Email})
	_, err = n.app.Send(t.Context(), surface.Address{User: user}, "", says("hello"))
	require.NoError(t, err)
	assert.Len(t, n.Posts(teamsfake.In(neil.Channel)), 1)
	assert.Empty(t, listed())

	require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error {
		person, err := models.One[models.Person](tx.Where("email = ?", email))
		require.NoError(t, err)
		return models.Insert(tx, &models.Identity{PersonID: person.ID, Provider: Name, ExternalID: user})
	}))
	neil.Block()
	_, err = n.app.Send(t.Context(), surface.Address{User: user}, "", says("hello"))
	assert.ErrorIs(t, err, surface.ErrUndeliverable)
	assert.Equal(t, []string{email + " teams.obstacle.blocked"}, listed())
	neil.DM("sorry")
	assert.Empty(t, listed())
}
