package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/sso"
	"errand/admin/sso/ssofake"
	"errand/cmd/errand/e2e/harness"
	"errand/models"
	"errand/models/people"
)

func TestSSOKnowsPeopleByTheirID(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Other)
	assert.Equal(t, "ana@example.com", o.admits(ssofake.User{ID: "ana", Email: "Ana@Example.com"}), "accounts alone need no confirming")
	assert.Contains(t, o.refuses(ssofake.User{ID: "successor", Email: "ana@example.com"}), "already linked to another account")
	assert.Equal(t, "ana@example.com", o.admits(ssofake.User{ID: "ana", Email: "olga@example.com"}))
	o.Cleo.Asks("help")
	assert.Equal(t, "cleo@example.com", o.admits(colleague("cleo")), "nor does a chat identity alone")

	o.change(func(s *sso.Settings) { s.CreatePeople = false })
	assert.Contains(t, o.refuses(colleague("nora")), "does not know nora@example.com yet")

	o.Apply("people: [{email: ana@example.com, active: false}, {email: ben@example.com, active: false}]")
	sessions := o.Column("SELECT id FROM passes ORDER BY id")
	for _, name := range []string{"ana", "ben"} {
		assert.Contains(t, o.refuses(colleague(name, "board")), "switched off")
	}
	assert.Equal(t, sessions, o.Column("SELECT id FROM passes ORDER BY id"))
	assert.Equal(t, []string{"support"}, o.Column("SELECT name FROM groups"))
}

func TestSSOForAnAccountHolderIsConfirmedFromChatInTheSameBrowser(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, office *harness.Office) {
		o := withSSO(t, office, sso.Other)
		o.Ana.Asks("help")
		browser := o.NewBrowser()
		page := browser.Open(o.provider.Approve(browser.Open(o.URL+sso.StartPath+"?next=/index?kept=1").Away, colleague("ana", "sales")))
		assert.Contains(t, page.Text, "Open the link in this browser")
		assert.False(t, o.signedIn(browser))

		elsewhere := o.NewBrowser()
		assert.NotContains(t, elsewhere.Open(chatLinkOf(o.Ana)).Press("Continue").Text, "Is this you?")
		question := browser.Open(chatLinkOf(o.Ana)).Press("Continue")
		assert.Empty(t, provedBrowsers(office))
		assert.Equal(t, []string{"support"}, o.groupsOf("ana@example.com"))

		assert.Equal(t, o.URL+"/index?kept=1", question.Press("Yes, link it").URL)
		assert.Equal(t, []string{"ana@example.com"}, provedBrowsers(office))
		assert.Equal(t, []string{"sales", "support"}, o.groupsOf("ana@example.com"))
		assert.Equal(t, "ana@example.com", o.admits(colleague("ana")))
	})
}

func TestSSOFirstThenChatIsConfirmedInTheBrowser(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Other)
	browser, _ := o.signIn(colleague("ana"))
	assert.Contains(t, o.Ana.Asks(readTicket).Text, "has to be confirmed first")
	assert.NotContains(t, browser.Open(o.URL).Press("That is not me").Text, "Is this you?")
	assert.Contains(t, o.Ana.Asks(readTicket).Text, "has to be confirmed first")
	assert.Empty(t, o.Desk.Calls())

	_, question := o.signIn(colleague("ana"))
	assert.Contains(t, question.Text, "This account at Slack")
	assert.Contains(t, question.Text, o.Ana.ID)
	question.Press("Yes, link it")
	assert.Contains(t, o.Ana.Asks(readTicket).Text, "Printer on fire")
	assert.Equal(t, []string{"ana@example.com"}, o.Column("SELECT person FROM audit_events WHERE event = 'person.link_dismissed'"))
}

func TestSSOWithAnUnprovedEmailIsConfirmedByItsSessionOrAnAdmin(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Okta)
	olga := o.BrowserOf("olga@example.com")
	olga.Open(o.callback(olga, colleague("olga"))).Press("Yes, link it")
	assert.Equal(t, "olga@example.com", o.admits(colleague("olga")))

	o.refuses(colleague("cleo"))
	store := storeOf(t, o.Office)
	require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home, Operator: true}, func(tx *models.Tx) error {
		return people.ConfirmLink(tx, models.ID(harness.Only(t, o.Column("SELECT id FROM pending_links"))))
	}))
	assert.Equal(t, "cleo@example.com", o.admits(colleague("cleo")))
}

func TestSSOGroupsFollowTheClaimsAndAnAdminsStay(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, office *harness.Office) {
		o := withSSO(t, office, sso.Other)
		o.admits(colleague("ana", "Support", "Sales", "sales"))
		assert.Equal(t, []string{"sales", "support"}, o.groupsOf("ana@example.com"))
		o.Exec("UPDATE groups SET name = 'vertrieb' WHERE name = 'sales'")
		o.admits(claiming(colleague("ana"), ssofake.Claims{"groups": "Sales"}))
		assert.Equal(t, []string{"support", "vertrieb"}, o.groupsOf("ana@example.com"))
		o.admits(colleague("ana"))
		assert.Equal(t, []string{"support"}, o.groupsOf("ana@example.com"))

		o.admits(colleague("cleo", "support"))
		assert.Contains(t, o.Cleo.Asks("accounts").Text, "Helpdesk")
		o.admits(colleague("cleo"))
		assert.NotContains(t, o.Cleo.Asks("accounts").Text, "Helpdesk")
	})
}
