package catalog

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/integrations/accounts"
	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/models"
	"errand/models/people"
	"errand/models/seal"
	"errand/models/work"
)

// office is a workspace with a server on loopback that the operator has allowed.
type office struct {
	*testing.T
	Discoverer
	admin, builder, member models.Actor
	desk                   *mcpfake.Server
	// pages are what that server has beside MCP.
	pages *http.ServeMux
}

func inOffice(t *testing.T, test func(*office)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		o := &office{T: t, pages: http.NewServeMux()}
		o.desk = mcpfake.Start(t, mcpfake.Options{Tools: []mcpfake.Tool{{Name: "find", ReadOnly: true}}, Front: func(server http.Handler) http.Handler {
			o.pages.Handle("/", server)
			return o.pages
		}})
		guard, err := egress.New([]string{o.desk.Address})
		require.NoError(t, err)
		client := mcp.New(mcp.Options{})
		defer client.Close()
		o.Discoverer = Discoverer{Vault: accounts.NewVault(store, guard.Client(), work.NewGroup()), Kinds: kind.Registry{"mcp": client}}
		o.admin, o.builder, o.member = o.hire(models.Admin), o.hire(models.Builder), o.hire(models.Member)
		test(o)
	})
}

func (o *office) hire(role models.Role) models.Actor {
	actor := models.Actor{Workspace: o.Store.Home}
	o.must(models.Actor{Workspace: o.Store.Home, Operator: true}, func(tx *models.Tx) (err error) {
		actor.Person, _, err = people.Put(tx, string(role)+"@example.com", func(p *models.Person) { p.Role = role })
		return err
	})
	return actor
}

func (o *office) must(actor models.Actor, change func(*models.Tx) error) {
	o.Helper()
	require.NoError(o, o.Store.Write(o.Context(), actor, change))
}

// put changes the integration "desk", which starts as the actor's, at the server's address.
func (o *office) put(actor models.Actor, edit func(*models.Integration)) error {
	return o.Store.Write(o.Context(), actor, func(tx *models.Tx) error {
		_, _, err := Put(tx, "desk", nil, func(i *models.Integration) {
			if i.Kind == "" {
				i.Kind, i.OwnerID, i.Connection.URL = "mcp", actor.Person.ID, o.desk.URL
			}
			edit(i)
		})
		return err
	})
}

func (o *office) scope() models.Scope { return o.Store.Read(o.Context(), o.Store.Home) }

func (o *office) stored() *models.Integration {
	of, err := Find(o.scope(), "desk")
	require.NoError(o, err)
	return of
}

func (o *office) examine(of *models.Integration) Examination {
	e, err := o.Examine(o.Context(), o.admin, of)
	require.NoError(o, err)
	return e
}
