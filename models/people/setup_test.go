package people_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/models"
	"errand/models/people"
	"errand/models/seal"
)

type office struct {
	*testing.T
	store *models.Store
}

func inOffice(t *testing.T, test func(office)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		test(office{t, store})
	})
}

// as acts as a person, or as the operator for nil.
func (o office) as(person *models.Person, change func(*models.Tx) error) error {
	return o.store.Write(o.Context(), models.Actor{Workspace: o.store.Home, Person: person, Operator: person == nil}, change)
}

func (o office) put(actor *models.Person, email string, edit func(*models.Person)) error {
	return o.as(actor, func(tx *models.Tx) error { _, _, err := people.Put(tx, email, edit); return err })
}

func (o office) add(email string, role models.Role) *models.Person {
	require.NoError(o, o.put(nil, email, func(p *models.Person) { p.Role = role }))
	return o.person(email)
}

func (o office) person(email string) *models.Person {
	person, err := people.ByEmail(o.store.Read(o.Context(), o.store.Home), email)
	require.NoError(o, err)
	return person
}
