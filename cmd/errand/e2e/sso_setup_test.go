package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"errand/admin/sso"
	"errand/admin/sso/ssofake"
	"errand/cmd/errand/e2e/harness"
	"errand/models"
)

// storeOf opens an office's store beside its servers, as the command line does.
func storeOf(t *testing.T, o *harness.Office) *models.Store {
	options := models.Options{Folder: o.Data}
	for _, setting := range o.Env() {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "DATABASE_URL":
			options.DatabaseURL = value
		case "ERRAND_KEY":
			options.Keys = value
		}
	}
	store, err := models.Open(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func saveProvider(t *testing.T, o *harness.Office, settings sso.Settings, secret string) {
	t.Helper()
	store := storeOf(t, o)
	operator := models.Actor{Workspace: store.Home, Operator: true}
	checked, err := sso.Check(t.Context(), store, http.DefaultClient, operator, o.URL, settings, secret)
	require.NoError(t, err)
	require.NoError(t, store.Write(t.Context(), operator, func(tx *models.Tx) error { return sso.Save(tx, checked) }))
}

// ssoOffice is an open office whose provider is a stand-in.
type ssoOffice struct {
	*harness.Office
	t        *testing.T
	provider *ssofake.Provider
}

func withSSO(t *testing.T, o *harness.Office, vendor sso.Vendor) ssoOffice {
	s := ssoOffice{o, t, ssofake.Start(t, vendor, o.URL)}
	o.Allow(s.provider.Address)
	o.Open()
	s.change(func(*sso.Settings) {})
	return s
}

func (s ssoOffice) change(edit func(*sso.Settings)) {
	settings := s.provider.Settings()
	edit(&settings)
	saveProvider(s.t, s.Office, settings, ssofake.Secret)
}

// callback is where the provider sends a browser that has signed in.
func (s ssoOffice) callback(browser *harness.Browser, user ssofake.User) string {
	s.t.Helper()
	return s.provider.Approve(browser.Open(s.URL+sso.StartPath).Away, user)
}

// signIn uses a new browser.
func (s ssoOffice) signIn(user ssofake.User) (*harness.Browser, harness.Page) {
	s.t.Helper()
	browser := s.NewBrowser()
	return browser, browser.Open(s.callback(browser, user))
}

// admits signs somebody in, and returns the email of the person whom Errand took them for.
func (s ssoOffice) admits(user ssofake.User) string {
	s.t.Helper()
	browser, page := s.signIn(user)
	require.True(s.t, s.signedIn(browser), page.Text)
	return s.Column("SELECT email FROM passes JOIN people ON people.id = person_id WHERE kind = 'session' ORDER BY passes.created_at DESC")[0]
}

// refuses returns the page's text.
func (s ssoOffice) refuses(user ssofake.User) string {
	s.t.Helper()
	browser, page := s.signIn(user)
	require.False(s.t, s.signedIn(browser), "%+v got in", user)
	return page.Text
}

func (s ssoOffice) signedIn(browser *harness.Browser) bool {
	return browser.Open(s.URL).Status == http.StatusOK
}

func (s ssoOffice) groupsOf(email string) []string {
	return s.Column(`SELECT g.name FROM memberships m JOIN groups g ON g.id = m.group_id JOIN people p ON p.id = m.person_id WHERE p.email = $1 ORDER BY g.name`, email)
}

func provedBrowsers(o *harness.Office) []string {
	return o.Column("SELECT email FROM passes JOIN people ON people.id = person_id WHERE kind = 'browser'")
}

func chatLinkOf(person *harness.Person) string { return person.Asks("link").Buttons[0].URL }

// colleague is somebody at the provider, whose id is their name.
func colleague(name string, groups ...string) ssofake.User {
	return ssofake.User{ID: name, Email: name + "@example.com", Name: strings.ToUpper(name[:1]) + name[1:], Groups: groups}
}

func claiming(user ssofake.User, claims ssofake.Claims) ssofake.User {
	user.Token = claims
	return user
}
