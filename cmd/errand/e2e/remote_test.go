package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/api"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

const teamAccount = "integrations:\n  - name: helpdesk\n    assign: [cleo@example.com]\n    accounts:\n      - {owner: company, secret: \"${%s}\", share: [cleo@example.com]}\n"

func TestApplyAndExportWorkOnAServerAsTheyDoLocally(t *testing.T) {
	t.Parallel()
	harness.OnBothDatabases(t, func(t *testing.T, o *harness.Office) {
		o.Open()
		o.Set("ERRAND_TOKEN="+o.ClientOf("olga@example.com").Token, "ONLY_HERE="+harness.TeamKey)
		file := fmt.Sprintf(teamAccount, "ONLY_HERE")
		for _, language := range []string{"de_DE.UTF-8", "C"} {
			o.Set("LANG=" + language)
			for _, text := range []string{file, "{}", "peple: []", file + "    share: [group:sales]", fmt.Sprintf(teamAccount, "UNSET")} {
				assert.Equal(t, o.Try(text, "apply", "-", "--dry-run"), o.Try(text, "apply", "-", "--dry-run", "--server", o.URL), text)
			}
		}

		nowhere := filepath.Join(o.Folder, "nowhere")
		o.Set("ERRAND_SERVER="+o.URL, "ERRAND_DATA="+nowhere, "DATABASE_URL=")
		applied := o.Apply(file)
		assert.Contains(t, applied.Stdout, "+ account company of helpdesk")
		assert.Contains(t, applied.Stderr, "1 person will be reminded")
		o.Desk.SetTools(append(harness.DeskTools(), mcpfake.Tool{Name: "wipe"})...)
		assert.Contains(t, o.Apply(file, "--accept-tools", "--yes").Stdout, "+ 1 tool of helpdesk: wipe")
		assert.Equal(t, "No changes.\n", o.Apply(o.Run("export")).Stdout)
		assert.Contains(t, o.Try("", "token", "--as", "olga@example.com").Stderr, "“errand token” works only on a local store")
		assert.NoDirExists(t, nowhere)
		assert.NotContains(t, o.Log(), harness.TeamKey)

		for token, want := range map[string]harness.Result{"": {Status: 2, Stderr: "ERRAND_TOKEN is not set"}, "errand_WRONG": {Status: 1, Stderr: "does not know the token"}} {
			o.Set("ERRAND_TOKEN=" + token)
			result := o.Try("", "export")
			assert.Equal(t, want.Status, result.Status)
			assert.Contains(t, result.Stderr, want.Stderr)
		}
	})
}

func TestTheServerAppliesOnlyWhatItIsSent(t *testing.T) {
	t.Parallel()
	o := harness.Start(t)
	olga, file := o.ClientOf("olga@example.com"), fmt.Sprintf(teamAccount, "TEAM_KEY")
	apply := func(client harness.Client, body api.Application) harness.Answer {
		text, err := json.Marshal(body)
		require.NoError(t, err)
		return client.Do("POST /apply", string(text))
	}
	refused := apply(olga, api.Application{File: file, Name: "errand.yaml"})
	assert.Equal(t, http.StatusUnprocessableEntity, refused.Status)
	assert.Contains(t, refused.Get("detail"), "errand.yaml, line 5: The variable TEAM_KEY is not set", "although the server has it")
	assert.NotContains(t, apply(olga, api.Application{File: "integrations: [{name: local, command: [other, --token, hunter-2]}]"}).Body, "hunter")
	assert.Equal(t, http.StatusForbidden, apply(o.ClientOf("ana@example.com"), api.Application{File: file}).Status)
	reader := o.ClientOf("olga@example.com", "--scopes", "read")
	assert.Equal(t, "api.lacks_scope", apply(reader, api.Application{File: file, DryRun: true}).Get("code"))
	assert.Equal(t, api.YAMLType, reader.Must("GET /export").Header.Get("Content-Type"))

	request := api.Application{File: file + "#" + strings.Repeat("x", 2<<20), Variables: map[string]string{"TEAM_KEY": harness.TeamKey}, Ask: true}
	asked := apply(olga, request)
	assert.Equal(t, "true", asked.Get("waiting"))
	assert.NotContains(t, olga.Must("GET /export").Body, "company")
	request.Agreed = []string{asked.Get("consequences.0")}
	assert.Equal(t, "false", apply(olga, request).Get("waiting"))
	assert.Equal(t, []string{"olga@example.com api/cli"}, o.Column("SELECT person || ' ' || via FROM audit_events WHERE account = 'company' AND event = 'account.created' AND NOT operator"))

	assert.Equal(t, o.Run("schema"), o.Client("").Must("GET /errand.schema.json").Body)
}
