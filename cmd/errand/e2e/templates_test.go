package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/harness"
	"errand/integrations/kinds/mcp/mcpfake"
)

func TestAnOperatorsTemplateIsListedAppliedAndProbed(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	o := harness.New(t, "ERRAND_TEMPLATES="+folder)
	// It lists its tools to anyone, so only a call tells a good key from a bad one.
	whoami := mcpfake.Tool{Name: "whoami", ReadOnly: true, Handler: func(call mcpfake.Call) mcpfake.Reply {
		return mcpfake.Reply{Text: "checked " + string(call.Arguments), IsError: call.Header.Get("X-Key") != harness.TeamKey}
	}}
	wiki := o.AddServer(mcpfake.Options{Tools: []mcpfake.Tool{whoami, {Name: "edit"}, {Name: "wipe"}}})
	write := func(text string) {
		require.NoError(t, os.WriteFile(filepath.Join(folder, "wiki.yaml"), []byte(text), 0o600))
	}
	write("title: Wiki\nlock: wipe")
	assertContainsAll(t, o.Try("", "templates").Stderr, "wiki.yaml, line 2", "“lock” is unknown")
	write(`
title: Wiki
description: Our pages.
settings: [{name: team}]
url: ` + wiki.URL + `?team={team}
auth: {header: X-Key}
permissions: {actions: allow, tools: {edit: always-confirm}}
locks: [wipe]
probe: {tool: whoami, arguments: '{"brief":true}'}`)
	assert.Regexp(t, `(?m)^wiki +Wiki +Our pages\.$`, o.Run("templates"))
	assert.Regexp(t, `"id": ?"wiki",[^}]*"settings": ?\[\s*"team"`, o.Run("templates", "--json"))

	o.Open(everyoneGets("wiki", "template: wiki, settings: {team: docs}"))
	link := anAddress.FindString(o.Try("", "chat", "--as", "cleo@example.com", "connect wiki").Stdout)
	page := o.BrowserOf("cleo@example.com").Open(link).Press("Connect", "secret", "wrong-key")
	assert.Equal(t, http.StatusUnprocessableEntity, page.Status)
	assert.Contains(t, page.Text, `checked {"brief":true}`)
	assert.Contains(t, page.Press("Connect", "secret", harness.TeamKey).Text, "Wiki is connected")
	assert.Equal(t, "docs", wiki.Calls()[0].Query.Get("team"))

	assert.Equal(t, 3, o.Try("", "call", "--as", "cleo@example.com", "wiki_edit").Status, "it waits for a confirmation")
	assert.Equal(t, 1, o.Try("", "call", "--as", "cleo@example.com", "wiki_wipe", "--yes").Status)
	assert.Len(t, wiki.Calls(), 2, "only the probes have run")
}
