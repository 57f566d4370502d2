package models_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/models"
	"errand/models/seal"
)

// onBothDatabases runs a test with the options of a database that does not exist yet.
func onBothDatabases(t *testing.T, test func(*testing.T, models.Options)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		test(t, models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
	})
}

func open(t *testing.T, options models.Options) *models.Store {
	t.Helper()
	store, err := models.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	return store
}

func write(store *models.Store, change func(*models.Tx) error) error {
	return store.Write(context.Background(), models.Actor{Workspace: store.Home, Operator: true}, change)
}

func addGroup(tx *models.Tx, name string) error { return models.Insert(tx, &models.Group{Name: name}) }

func groupNames(t *testing.T, scope models.Scope) (names []string) {
	t.Helper()
	require.NoError(t, scope.All().Model(&models.Group{}).Order("name").Pluck("name", &names).Error)
	return names
}
