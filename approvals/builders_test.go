package approvals_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/approvals"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/kind"
	"errand/models"
	"errand/models/people"
	"errand/models/seal"
	"errand/models/settings"
)

// workshop has an integration that Bob, a builder, has made and shared with Mia. Ada is the admin.
type workshop struct {
	*testing.T
	store         *models.Store
	ada, bob, mia *models.Person
}

type change = func(*models.Tx, *models.Integration) error

func inWorkshop(t *testing.T, auth models.AuthType, tool string, test func(workshop)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		w := workshop{T: t, store: store}
		w.ada, w.bob, w.mia = w.hire(models.Admin), w.hire(models.Builder), w.hire(models.Member)
		w.as(w.bob, func(tx *models.Tx, _ *models.Integration) error {
			of, _, err := catalog.Put(tx, "desk", nil, func(i *models.Integration) {
				i.OwnerID, i.Connection = w.bob.ID, models.Connection{URL: "https://desk.test/mcp", Auth: models.NewAuth(auth, "", nil)}
			})
			require.NoError(t, err)
			_, err1 := catalog.Record(tx, of.ID, []kind.Tool{{Name: tool, Schema: []byte(`{"type":"object"}`)}}, false)
			_, err2 := access.ShareIntegration(tx, of, []access.Audience{{ID: w.mia.ID}}, nil)
			return errors.Join(err1, err2)
		})
		test(w)
	})
}

// as acts as a person, or as the operator for nil.
func (w workshop) as(person *models.Person, do change) {
	w.Helper()
	require.NoError(w, w.store.Write(w.Context(), models.Actor{Workspace: w.store.Home, Person: person, Operator: person == nil}, func(tx *models.Tx) error {
		of, err := catalog.Find(tx.Scope, "desk")
		return errors.Join(err, do(tx, of))
	}))
}

func (w workshop) hire(role models.Role) (person *models.Person) {
	w.as(nil, func(tx *models.Tx, _ *models.Integration) (err error) {
		person, _, err = people.Put(tx, string(role)+"@example.com", func(p *models.Person) { p.Role = role })
		return err
	})
	return person
}

// expect compares the tool's permission for Ada, Bob and Mia. With "-", their model does not get it.
func (w workshop) expect(want, why string) {
	w.Helper()
	got := []string{"-", "-", "-"}
	for at, person := range []*models.Person{w.ada, w.bob, w.mia} {
		view, err := access.NewDirectory(w.store).View(w.Context(), w.store.Home, person.ID)
		require.NoError(w, err)
		for tool := range approvals.Tools(view) {
			got[at] = string(tool.Ruling.Permission)
		}
	}
	assert.Equal(w, want, strings.Join(got, " "), why)
}

func handTo(person *models.Person) change {
	return func(tx *models.Tx, of *models.Integration) error { return access.ChangeOwner(tx, of, person) }
}

func connect(tx *models.Tx, of *models.Integration) error {
	_, _, err := accounts.Put(tx, of, accounts.Name{Owner: tx.Actor.Person}, accounts.Credentials{Secret: "k3y"}, nil)
	return err
}

func permit(tool string, value models.Permission) change {
	return func(tx *models.Tx, of *models.Integration) error {
		return access.SetPermission(tx, of, access.Target{Tool: tool, Actions: true}, value)
	}
}

func TestABuildersWorkReachesNoOtherModelUnasked(t *testing.T) {
	inWorkshop(t, models.NoAuth, "close", func(w workshop) {
		w.expect("- confirm -", "only its maker has it")
		w.as(w.bob, handTo(w.mia))
		w.expect("- confirm -", "being made its owner accepts nothing, and its maker keeps it")
		w.as(w.mia, access.Accept)
		w.as(w.mia, access.ResetPreferences)
		w.expect("- confirm confirm", "each accepts for themselves")
		w.as(w.ada, catalog.Vet)
		w.expect("confirm confirm confirm", "an admin accepts for all")
	})
}

func TestABuilderLetsNothingRunUnaskedOnOthersAccounts(t *testing.T) {
	inWorkshop(t, models.TokenAuth, "close", func(w workshop) {
		w.as(w.bob, connect)
		w.as(w.mia, connect)
		w.as(w.bob, permit("", models.Allow))
		w.expect("- allow confirm", "connecting accepts it, but not what it allows")
		w.as(w.ada, connect)
		w.as(w.ada, catalog.Vet)
		w.expect("allow allow allow", "an admin vouches")
		w.as(w.ada, permit("close", models.Confirm))
		w.as(w.bob, permit("close", ""))
		w.expect("confirm allow confirm", "clearing an exception is allowing")
		w.as(w.bob, handTo(w.mia))
		w.expect("confirm confirm confirm", "the new owner has not allowed it")
		w.as(w.mia, func(tx *models.Tx, of *models.Integration) error {
			return access.Prefer(tx, of, access.Setting{Target: access.Target{Actions: true}, Value: models.Allow})
		})
		w.expect("confirm confirm allow", "a person relaxes for themselves alone")
	})
}

func TestARuleFitsAToolWhoseHandleIsCut(t *testing.T) {
	inWorkshop(t, models.NoAuth, strings.Repeat("x", 70)+".delete", func(w workshop) {
		w.as(w.ada, func(tx *models.Tx, _ *models.Integration) error {
			_, err := settings.Change(tx, func(w *models.Workspace) {
				w.ToolRules = []models.ToolRule{{Pattern: "*_delete", Permission: models.AlwaysConfirm}}
			})
			return err
		})
		w.expect("- always-confirm -", "the rule holds")
	})
}
