package e2e

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kind"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/integrations/oauth/oauthfake"
	"errand/integrations/templates"
	"errand/models"
)

var leavingFor = regexp.MustCompile(`href="(http://127[^"]*(?:authorize|adminconsent)\?[^"]*)"`)

// providerLink returns the address at a stand-in to which a page leads.
func providerLink(t *testing.T, page harness.Page) string {
	t.Helper()
	found := leavingFor.FindStringSubmatch(page.Body)
	require.NotNil(t, found, page.Text)
	return strings.ReplaceAll(found[1], "&amp;", "&")
}

// standInFor serves MCP at the path of a template's address, behind the sign-in that the template describes.
func standInFor(t *testing.T, template *templates.Template, path string, issuer *oauthfake.Issuer) *mcpfake.Server {
	options := mcpfake.Options{Tools: []mcpfake.Tool{{Name: cmp.Or(template.Probe.Tool, "find"), ReadOnly: true}}}
	if template.Auth.Type == models.OAuth {
		return issuer.Protect(oauthfake.Guard{MCP: options, Path: cmp.Or(path, "/")}).Server
	}
	auth := models.NewAuth(template.Auth.Type, template.Auth.Header, template.Auth.Prefix)
	options.Front = func(server http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			admitted := auth.Type == models.NoAuth || r.Header.Get(auth.Header) == kind.Prefixed(auth.Prefix, "key-of-secret")
			for _, p := range template.Parameters {
				admitted = admitted && strings.HasPrefix(r.Header.Get(p.Name), "key-of-")
			}
			switch {
			case r.URL.Path != path:
				http.NotFound(w, r)
			case !admitted:
				http.Error(w, "no key", http.StatusUnauthorized)
			default:
				r.URL.Path = "/mcp"
				server.ServeHTTP(w, r)
			}
		})
	}
	return mcpfake.Start(t, options)
}

// The office suites and the databases have tests of their own.
func TestEveryTemplatesWizardEndsWithAWorkingAccount(t *testing.T) {
	t.Parallel()
	o := harness.New(t, "ERRAND_RATE_LIMIT=0")
	o.Allow("127.0.0.1/32")
	olga := o.Open().BrowserOf("olga@example.com")
	shelf, err := templates.Load("")
	require.NoError(t, err)
	for _, template := range shelf.All() {
		if template.Kind != "" {
			continue
		}
		o.Case(t, template.ID, func(t *testing.T) {
			var typed []string
			chosen := templates.Choices{Settings: map[string]string{}}
			for _, setting := range template.Settings {
				chosen.Settings[setting.Name] = cmp.Or(setting.Default, "01f0a3c9d2b81c5e9f47aa30b6d1e7c4")
				typed = append(typed, setting.Name, chosen.Settings[setting.Name])
			}
			made, err := template.Connection(chosen)
			require.NoError(t, err)
			address, err := url.Parse(made.URL)
			require.NoError(t, err)
			assert.Equal(t, "https", address.Scheme)
			app := oauthfake.App{ID: "ours", Secret: "s3cret", RedirectURLs: []string{o.URL + "/oauth/callback"}}
			issuer := oauthfake.Start(t, oauthfake.Options{NoRegistration: template.Auth.App, RefuseResource: template.Auth.NoResource, Apps: []oauthfake.App{app}})
			server := standInFor(t, template, address.Path, issuer)
			local := regexp.MustCompile(`^https://[^/]+`).ReplaceAllString(template.URL, "http://"+server.Address)
			require.NotContains(t, local, "https:")

			page := olga.Open(o.URL + "/add/template/" + template.ID)
			assertContainsAll(t, page.Text, template.Examples[0].In("en"), "What leaves the company", "Safeguards")
			page = page.Press("Next", append(typed, "url", local)...)
			if template.Auth.App {
				assert.Contains(t, page.Text, app.RedirectURLs[0])
				page = page.Press("Next", "client_id", app.ID, "client_secret", app.Secret)
			}
			switch template.Auth.Type {
			case models.OAuth:
				assert.Contains(t, olga.Open(issuer.Approve(providerLink(t, page.Press("Connect")), "olga").String()).Text, "is connected as olga")
				assert.Subset(t, strings.Fields(issuer.Authorizations()[0].Get("scope")), template.Auth.Scopes)
				page = olga.Open(page.URL).Press("Finish")
			case models.TokenAuth:
				var keys []string
				_, fields := page.Form("Connect")
				for name := range fields {
					if fields.Get(name) == "" {
						keys = append(keys, name, "key-of-"+name)
					}
				}
				page = page.Press("Connect", keys...).Press("Finish")
			}
			assert.Contains(t, page.Text, template.Title+" is added. Now choose")
			assert.Contains(t, page.Follow("General").Body, strings.ReplaceAll(address.RawQuery, "&", "&amp;"))
			assert.Equal(t, []string{"1"}, o.Column("SELECT COUNT(*) FROM tools JOIN integrations i ON i.id = integration_id WHERE enabled AND template = $1", template.ID))
		})
	}
}

func TestARefusedRegistrationLeadsToAnAppThatOnlyAnAdminEnters(t *testing.T) {
	t.Parallel()
	o := harness.New(t)
	issuer := oauthfake.Start(t, oauthfake.Options{OnlyApproved: true, Apps: []oauthfake.App{{ID: "ours", Secret: "s3cret", RedirectURLs: []string{o.URL + "/oauth/callback"}}}})
	server := issuer.Protect(calendarGuard)
	o.Allow("127.0.0.1/32")
	olga := o.Open("people: [{email: ben@example.com, role: builder}]").BrowserOf("olga@example.com")
	refused := olga.Open(o.URL+"/add/template/sentry").Press("Next", "url", server.URL)
	assertContainsAll(t, refused.Text, "invalid_redirect_uri: this client is not approved", o.URL+"/oauth/callback")
	assert.Contains(t, refused.Body, `value="Sentry-Bearer"`, "a key would do too")
	refused.Press("Set this up later")
	o.Apply("integrations: [{name: sentry, owner: ben@example.com}]")

	access := o.BrowserOf("ben@example.com").Open(pageOf(o, "sentry", "access"))
	assert.Contains(t, access.Text, "Only an admin can enter")
	address, form := access.Form("Save and check")
	assert.NotContains(t, form, "client_id")
	form.Set("client_id", "mine")
	assert.Equal(t, http.StatusUnprocessableEntity, access.Browser().Post(address, form).Status)
	id := harness.Only(t, o.Column("SELECT id FROM integrations WHERE name = 'sentry'"))
	assert.Contains(t, o.ClientOf("ben@example.com").Do("PUT /integrations/"+id+"/app", `{"client_id":"mine"}`).Body, "Only an admin can enter")
	assert.Contains(t, olga.Open(access.URL).Press("Save and check", "client_id", "ours", "client_secret", "s3cret").Text, "through your own app")
}
