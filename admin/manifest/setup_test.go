package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/admin/manifest"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/access"
	"errand/integrations/accounts"
	"errand/integrations/catalog"
	"errand/integrations/egress"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/locales"
	"errand/models"
	"errand/models/people"
	"errand/models/seal"
	"errand/models/work"
)

// office is an empty workspace, and a server whose address files write as DESK.
type office struct {
	testing.TB
	options   manifest.Options
	store     *models.Store
	directory *access.Directory
	desk      *mcpfake.Server
}

var (
	findTool  = mcpfake.Tool{Name: "find", ReadOnly: true}
	closeTool = mcpfake.Tool{Name: "close"}
	// Every secret in these tests holds "hunter".
	variables = map[string]string{"KEY": "hunter-from-env", "USER": "reader"}
)

func newOffice(t testing.TB, databaseURL string) *office {
	return officeAt(t, databaseURL, mcpfake.Start(t, mcpfake.Options{Tools: []mcpfake.Tool{findTool, closeTool}}))
}

func officeAt(t testing.TB, databaseURL string, desk *mcpfake.Server) *office {
	store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: databaseURL, Keys: seal.NewKey()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	guard, err := egress.New([]string{desk.Address})
	require.NoError(t, err)
	client := mcp.New(mcp.Options{Programs: []string{"some-server"}})
	t.Cleanup(client.Close)
	return &office{TB: t, store: store, directory: access.NewDirectory(store), desk: desk, options: manifest.Options{
		Actor:      models.Actor{Workspace: store.Home, Operator: true},
		Discoverer: catalog.Discoverer{Vault: accounts.NewVault(store, guard.Client(), work.NewGroup()), Kinds: kind.Registry{"mcp": client}},
		Variable:   func(name string) string { return variables[name] },
		MayRun:     client.Allows,
	}}
}

func inOffice(t *testing.T, test func(*office)) {
	t.Parallel()
	peers.OnBothDatabases(t, func(t *testing.T, url string) { test(newOffice(t, url)) })
}

func (o *office) try(text string) (manifest.Report, error) {
	file, err := manifest.Read("file.yaml", strings.NewReader(strings.ReplaceAll(text, "DESK", o.desk.URL)))
	if err != nil {
		return manifest.Report{}, err
	}
	return manifest.Apply(o.Context(), file, o.options)
}

func (o *office) apply(text string) (changes, warnings []string) {
	o.Helper()
	report, err := o.try(text)
	require.NoError(o, err)
	return english(report.Changes), english(report.Warnings)
}

func english(texts []locales.Text) (lines []string) {
	for _, text := range texts {
		lines = append(lines, text.In(locales.English))
	}
	return lines
}

func (o *office) scope() models.Scope { return o.store.Read(o.Context(), o.store.Home) }

func (o *office) export() string {
	var text strings.Builder
	require.NoError(o, manifest.Export(o.scope(), o.options.Actor, &text))
	return strings.ReplaceAll(text.String(), o.desk.URL, "DESK")
}

func (o *office) audit() []*models.AuditEvent {
	events, err := models.List[models.AuditEvent](o.scope().All().Order("id"))
	require.NoError(o, err)
	return events
}

func (o *office) view(name string) *access.View {
	view, err := o.directory.View(o.Context(), o.store.Home, o.person(name).ID)
	require.NoError(o, err)
	return view
}

// line returns what a person's calls to an integration would carry.
func (o *office) line(name, integration string) *accounts.Line {
	view := o.view(name)
	source := view.Source(integration)
	require.NotNil(o, source)
	line, err := o.options.Discoverer.Open(source.Account.Held, view.Person)
	require.NoError(o, err)
	return line
}

func (o *office) person(name string) *models.Person {
	person, err := people.ByEmail(o.scope(), name+"@example.com")
	require.NoError(o, err)
	return person
}

func (o *office) integration(name string) *models.Integration {
	integration, err := catalog.Find(o.scope(), name)
	require.NoError(o, err)
	return integration
}

// do makes a change as a person does in the console.
func (o *office) do(name string, change func(*models.Tx) error) {
	o.Helper()
	require.NoError(o, o.store.Write(o.Context(), models.Actor{Workspace: o.store.Home, Person: o.person(name)}, change))
}

// tokenOf returns the same office, in which a person's token applies and exports.
func (o *office) tokenOf(name string) *office {
	holder := *o
	holder.options.Actor = models.Actor{Workspace: o.store.Home, Person: o.person(name), Token: "test"}
	return &holder
}

// elsewhere returns an empty installation with the same server and templates.
func (o *office) elsewhere() *office {
	other := officeAt(o.TB, "", o.desk)
	other.options.Templates = o.options.Templates
	return other
}
