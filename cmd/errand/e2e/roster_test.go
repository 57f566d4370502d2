package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/slack/slackfake"
	"errand/cmd/errand/e2e/harness"
)

func awaitRows(o *harness.Office, query string, want ...string) {
	o.Await(query, func() bool { return slices.Equal(o.Column(query), want) })
}

func membersOf(group string) string {
	return "SELECT p.name FROM people p, memberships m, groups g WHERE p.id = person_id AND g.id = group_id AND g.name = '" + group + "' ORDER BY p.name"
}

func TestUserGroupsAreFollowedAndTakeOverNothing(t *testing.T) {
	overBothTransports(t, func(t *testing.T, o *harness.Office) {
		o.Apply(`people: [{email: ben@example.com, groups: [support, "slack:sales"]}]`)
		o.Cleo.Asks("hello")
		o.Slack.PutGroup("S1", "support", o.Cleo.User, o.Ana.User)
		o.Slack.PutGroup("S2", "sales", o.Cleo.User)
		require.Equal(t, http.StatusOK, o.Slack.AnnounceGroups())
		awaitRows(o, membersOf("slack:support"), "Cleo")
		assert.Equal(t, []string{"Ana", "Ben"}, o.Column(membersOf("support")))
		assert.Equal(t, []string{"Ben"}, o.Column(membersOf("slack:sales")))
		assert.Equal(t, []string{"Cleo"}, o.Column(membersOf("slack:sales-s2")))
		assert.NotContains(t, o.Cleo.Asks("tools").Text, "Helpdesk")

		o.Apply(helpdeskWith(`share: ["group:slack:support"]`))
		assert.Contains(t, o.Cleo.Asks("tools").Text, "Helpdesk")
		assert.Contains(t, o.Ana.Asks(readTicket).Text, "Printer on fire", "her group counts from her first message")

		o.Apply(`people: [{email: ben@example.com, groups: ["slack:support"]}]`)
		o.Slack.PutGroup("S1", "renamed", o.Ana.User)
		o.Slack.AnnounceGroups()
		awaitRows(o, membersOf("slack:support"), "Ana", "Ben")
		assert.NotContains(t, o.Cleo.Asks("tools").Text, "Helpdesk")

		o.Slack.Refuse("usergroups.list", "team_access_not_granted")
		o.Slack.AnnounceGroups()
		o.Await("the refusal in the log", func() bool { return strings.Contains(o.Log(), "team_access_not_granted") })
		assert.Equal(t, []string{"Ana", "Ben"}, o.Column(membersOf("slack:support")))

		o.Slack.DisableGroup("S1")
		o.Slack.AnnounceGroups()
		awaitRows(o, membersOf("slack:support"), "Ben")
	})
}

func TestDeactivationFollowsSlackAndUndoesOnlyItself(t *testing.T) {
	overBothTransports(t, func(t *testing.T, o *harness.Office) {
		olga := o.AddPerson(slackfake.User{Email: "olga@example.com"})
		for _, person := range []*harness.Person{o.Ana, o.Ben, o.Cleo, olga} {
			person.Asks("hello")
		}
		inactive := func() []string { return o.Column("SELECT name FROM people WHERE NOT active ORDER BY name") }
		switchAll := func(off bool) {
			for _, person := range []*harness.Person{o.Ana, o.Ben, o.Cleo, olga} {
				person.SetDeactivated(off)
				require.Equal(t, http.StatusOK, person.Announce(off))
			}
		}
		o.Ana.Announce(true)
		assert.Empty(t, inactive(), "a late event is not believed")

		o.Apply(`people: [{email: ben@example.com, active: false}]`)
		switchAll(true)
		assert.Equal(t, []string{"Ana", "Ben", "Cleo"}, inactive(), "the last admin stays")

		o.Apply(`people: [{email: cleo@example.com, active: true}]`)
		o.Cleo.Announce(true)
		assert.Equal(t, []string{"Ana", "Ben"}, inactive(), "an admin's decision stands")

		o.Apply(`people: [{email: cleo@example.com, active: false}]`)
		switchAll(false)
		assert.Equal(t, []string{"Ben", "Cleo"}, inactive())
	})
}

func TestThePassFindsWhatNoEventTold(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Apply(harness.Workspace(o.Desk.URL))
		o.Apply(`
groups: [{name: sales, claim: "slack:S7"}]
people: [{email: cleo@example.com, slack_id: ` + o.Cleo.ID + `}]
integrations: [{name: helpdesk, assign: ["group:sales"]}]`)
		o.Slack.PutGroup("S7", "sellers", o.AddPerson(slackfake.User{Email: "dora@example.com", Name: "Dora"}).User)
		o.Slack.PutGroup("S8", "chess", o.AddPerson(slackfake.User{Email: "emil@example.com"}).User)
		o.Cleo.SetDeactivated(true)
		o.Serve()
		awaitRows(o, membersOf("sales"), "Dora")
		awaitRows(o, "SELECT name FROM people WHERE NOT active", "Cleo")
		assert.Empty(t, o.Column("SELECT id FROM people WHERE email = 'emil@example.com'"), "nothing is assigned to him")
	})
}
