package e2e

import (
	"archive/zip"
	"bytes"
	"image/png"
	"io/fs"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"errand/bot/teams/teamsfake"
	"errand/cmd/errand/e2e/harness"
	"errand/cmd/errand/e2e/peers"
)

var noTeams = []string{"TEAMS_APP_ID=", "TEAMS_APP_SECRET=", "TEAMS_TENANT_ID="}

func TestTeamsIsSetUpInTheConsole(t *testing.T) {
	t.Parallel()
	o := harness.New(t).UseTeams()
	o.Set(noTeams...)
	browser, ana := chromiumOf(t, o.Open(), "olga@example.com"), o.Ana.InTeams()
	assert.Equal(t, http.StatusNotFound, ana.DM("hello").Status)
	assert.Contains(t, o.Try("", "teams", "package").Stderr, "there is none yet")

	browser.Open(o.URL + "/settings/teams")
	browser.Look("teams-new")
	browser.Type("app_id", " "+strings.ToUpper(teamsfake.AppID))
	browser.Type("tenant_id", teamsfake.TenantID)
	for _, wrong := range [][2]string{{teamsfake.AppID, "not its Secret ID"}, {"wrong", "Microsoft refuses the client secret"}} {
		browser.Replace("app_secret", wrong[0])
		browser.Press("Connect")
		browser.Await(wrong[1])
	}
	browser.Look("teams-refused")
	browser.Replace("app_secret", teamsfake.Secret)
	browser.Press("Connect")
	browser.Await("Nothing has arrived from Teams yet")
	browser.Look("teams-waiting")

	assert.Equal(t, "You said: hello", ana.Asks("hello").Text)
	browser.Await("Teams works")
	o.Teams.Forbid(teamsfake.FindUser)
	o.Apply("workspace: {working_hours: always}\npeople: [{email: dora@example.com}]\n" + helpdeskWith("assign: [dora@example.com]"))
	o.Await("Dora to be tried", func() bool { return len(o.Column("SELECT id FROM assignees WHERE unreachable")) == 1 })
	browser.Open(o.URL + "/settings/teams")
	assert.Contains(t, browser.Await("dora@example.com"), "Errand may not look people up")
	browser.Look("teams-works")

	olga := o.BrowserOf("olga@example.com")
	page := olga.Open(o.URL + "/settings/teams")
	assert.Equal(t, o.Run("teams", "package"), page.Follow("Download the package").Body)
	assert.NotContains(t, page.Body+o.Log()+o.Run("export")+o.Run("audit", "list", "--json"), teamsfake.Secret)
	page.Press("Disconnect Teams").Press("Remove")
	assert.Equal(t, http.StatusNotFound, ana.DM("hello").Status)

	o.ClientOf("olga@example.com").Must("PUT /settings/teams", `{"app_id": "`+teamsfake.AppID+`", "tenant_id": "`+teamsfake.TenantID+`", "app_secret": "`+teamsfake.Secret+`"}`)
	assert.Equal(t, "You said: again", ana.Asks("again").Text)
	assert.Equal(t, []string{"teams.saved", "teams.removed", "teams.saved"}, auditedAbout(o, "teams"))
}

func TestATenantsDomainStopsStartUp(t *testing.T) {
	t.Parallel()
	o := harness.New(t).UseTeams()
	o.Set("TEAMS_TENANT_ID=example.onmicrosoft.com")
	assert.Contains(t, o.Try("", "serve").Stderr, "TEAMS_TENANT_ID is a domain")
}

func TestTheTeamsPackagePassesMicrosoftsSchema(t *testing.T) {
	t.Parallel()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(peers.File(t, "@microsoft/app-manifest/build/json-schemas/teams/v1.23/MicrosoftTeams.schema.json")))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		if compiled, err := regexp.Compile(pattern); err == nil {
			return compiled, nil
		}
		return regexp.MustCompile(`$.`), nil // Go cannot look ahead, so a value under such a pattern fails
	})
	require.NoError(t, compiler.AddResource("schema.json", document))
	schema := compiler.MustCompile("schema.json")

	o := harness.New(t, "ERRAND_URL=https://errand.example.com").UseTeams()
	for lang, words := range map[string]string{"en": "assistant", "de": "Assistent"} {
		o.Set("LANG=" + lang)
		packed := o.Run("teams", "package")
		archive, err := zip.NewReader(strings.NewReader(packed), int64(len(packed)))
		require.NoError(t, err)
		text, err := fs.ReadFile(archive, "manifest.json")
		require.NoError(t, err)
		manifest, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		require.NoError(t, err)
		require.NoError(t, schema.Validate(manifest))
		assert.Contains(t, string(text), words)
		assert.Equal(t, teamsfake.AppID, gjson.GetBytes(text, "bots.0.botId").Str)

		for icon, side := range map[string]int{"color": 192, "outline": 32} {
			file, err := archive.Open(gjson.GetBytes(text, "icons."+icon).Str)
			require.NoError(t, err)
			config, err := png.DecodeConfig(file)
			require.NoError(t, err)
			assert.Equal(t, []int{side, side}, []int{config.Width, config.Height})
		}
	}
}
