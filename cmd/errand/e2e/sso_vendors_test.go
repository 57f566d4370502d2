package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/admin/sso"
	"errand/admin/sso/ssofake"
	"errand/cmd/errand/e2e/harness"
)

func TestSSOWithEntrasHabits(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Entra)
	unproved := ssofake.Claims{"xms_edov": nil, "email_verified": true}
	assert.Contains(t, o.refuses(claiming(colleague("olga"), unproved)), "has to be confirmed")
	assert.Contains(t, o.refuses(claiming(colleague("olga"), ssofake.Claims{"email": nil})), "has to be confirmed", "a user name is no proved email")
	assert.Contains(t, o.refuses(claiming(colleague("nora"), unproved)), "does not vouch")
	assert.Contains(t, o.refuses(claiming(colleague("nora"), ssofake.Claims{"tid": "another"})), "not one of this organization's")
	for _, guest := range []ssofake.Claims{{"acct": 1}, {"idp": "https://sts.example/another-tenant/"}} {
		assert.Contains(t, o.refuses(claiming(colleague("olga"), guest)), "only work for members")
	}

	assert.Equal(t, "cleo@example.com", o.admits(colleague("cleo")))
	assert.Equal(t, "cleo@example.com", o.admits(claiming(colleague("cleo"), ssofake.Claims{"email": "olga@example.com"})), "oid stays, while sub and email change")
}

func TestSSOLosesNoGroupsToEntrasOverage(t *testing.T) {
	t.Parallel()
	office := harness.New(t)
	elsewhere := ssofake.Start(t, sso.Entra, office.URL) // it fails the test if it is sent a token
	office.Allow(elsewhere.Address)
	o := withSSO(t, office, sso.Entra)
	var ids []string
	for n := range 251 {
		ids = append(ids, fmt.Sprintf("00000000-0000-4000-8000-%012d", n))
	}
	o.admits(colleague("cleo", ids[0], ids[1], "sales"))

	failing, misled := colleague("cleo", ids[1:]...), colleague("cleo", ids[1:]...)
	failing.LookUpsFail, misled.NextPage = true, elsewhere.URL
	for _, user := range []ssofake.User{failing, misled} {
		o.admits(user)
		assert.Equal(t, []string{ids[0], ids[1], "sales"}, o.groupsOf("cleo@example.com"))
	}
	o.admits(colleague("cleo", ids[1:]...))
	assert.Equal(t, slices.Concat(ids[1:], []string{"sales"}), o.groupsOf("cleo@example.com"), "Graph knows no claimed names")
	o.admits(colleague("cleo"))
	assert.Empty(t, o.groupsOf("cleo@example.com"), "Entra leaves an empty claim out")
}

func TestSSOWithGooglesHabits(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Google)
	assert.Contains(t, o.NewBrowser().Open(o.URL+sso.StartPath).Away, "hd=example.com")
	for _, domain := range []any{nil, "example.org"} {
		assert.Contains(t, o.refuses(claiming(colleague("olga"), ssofake.Claims{"hd": domain})), "not one of this organization's")
	}
	assert.Equal(t, "cleo@example.com", o.admits(claiming(colleague("cleo"), ssofake.Claims{"iss": o.provider.Address})))

	o.change(func(s *sso.Settings) { s.Domain = "example.com, example.org" })
	assert.Equal(t, "nora@example.com", o.admits(claiming(colleague("nora"), ssofake.Claims{"hd": "example.org"})))
}

func TestSSOWithOktasHabits(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Okta)
	assert.Contains(t, o.refuses(colleague("cleo")), "has to be confirmed", "email_verified does not count")

	o.change(func(s *sso.Settings) { s.TrustEmails = true })
	swapped := colleague("cleo")
	swapped.UserInfo = ssofake.Claims{"sub": "olga"}
	assert.Contains(t, o.refuses(swapped), "failed a check")
	assert.Equal(t, "cleo@example.com", o.admits(colleague("cleo", "Everyone", "Sales")), "from a thin token")
	assert.Equal(t, []string{"sales"}, o.groupsOf("cleo@example.com"))

	down := colleague("cleo")
	down.LookUpsFail = true
	o.admits(down)
	assert.Equal(t, []string{"sales"}, o.groupsOf("cleo@example.com"))
}

func TestSSOWithSlacksHabits(t *testing.T) {
	t.Parallel()
	o := withSSO(t, harness.New(t), sso.Slack)
	o.Ana.Asks("help")
	ana := ssofake.User{ID: o.Ana.ID, Email: "renamed@example.com"}
	assert.Contains(t, o.refuses(claiming(ana, ssofake.Claims{"https://slack.com/team_id": "T0OTHER"})), "not one of this organization's")
	assert.Equal(t, "ana@example.com", o.admits(ana), "her id in chat needs no confirming")

	browser := o.NewBrowser()
	spoiled := "code=spoiled&" + o.callback(browser, ana)[len(o.URL+sso.CallbackPath+"?"):]
	assert.Contains(t, browser.Open(o.URL+sso.CallbackPath+"?"+spoiled).Text, "did not sign you in (invalid_code)")
}
