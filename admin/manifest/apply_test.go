package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/manifest"
	"errand/integrations/kinds/mcp/mcpfake"
	"errand/locales"
)

const staff = `people:
  - {email: ana@example.com, role: admin}
  - {email: ben@example.com, groups: [support]}
`

const whole = staff + `integrations:
  - name: desk
    url: DESK
    auth: {type: basic}
    share: [group:support]
    parameters:
      - {name: X-Api-Key, in: header, value: hunter-in-a-header}
      - {name: X-Max-Tokens, in: header, value: "1000"}
    accounts:
      - {owner: company, username: "${USER}", secret: "${KEY}", share: [ben@example.com]}
`

func TestExportHoldsNoSecretAndChangesNothing(t *testing.T) {
	inOffice(t, func(o *office) {
		_, warnings := o.apply(whole)
		assert.Empty(o, warnings)
		exported := o.export()
		assert.NotContains(o, exported, "hunter")
		assert.Contains(o, exported, "1000")
		for _, event := range o.audit() {
			assert.NotContains(o, event.Detail, "hunter")
		}
		for _, again := range []string{whole, exported} {
			changes, _ := o.apply(again)
			assert.Empty(o, changes)
		}
		header := o.line("ben", "desk").Conn.Header
		assert.Equal(o, "Basic cmVhZGVyOmh1bnRlci1mcm9tLWVudg==", header.Get("Authorization"), "reader:hunter-from-env")
		assert.Equal(o, "hunter-in-a-header", header.Get("X-Api-Key"))
	})
}

func TestOmittedShareMeansNobodyOnlyInAWholeDefinition(t *testing.T) {
	inOffice(t, func(o *office) {
		o.apply(whole)
		o.apply(`integrations: [{name: desk, notes: Be brief., accounts: [{owner: company, username: a, secret: hunter2}]}]`)
		assert.Contains(o, o.export(), "share: [ben@example.com]")
		assert.NotNil(o, o.view("ben").Source("desk"))

		_, warnings := o.apply(`integrations: [{name: desk, url: "DESK", accounts: [{owner: company}]}]`)
		assert.Len(o, warnings, 2)
		assert.Nil(o, o.view("ben").Source("desk"))

		o.apply(whole)
		o.apply(`integrations: [{name: desk, share: [], accounts: [{owner: company, share: []}]}]`)
		assert.Nil(o, o.view("ben").Source("desk"))
	})
}

func TestBadFileNamesItsLineAndChangesNothing(t *testing.T) {
	inOffice(t, func(o *office) {
		const desk = "integrations:\n  - name: desk\n    url: DESK\n"
		for text, want := range map[string]string{
			desk + "    reaches_outsiders: {close: }":                                                          "line 7: “close” must be true or false",
			desk + "    permissions: {conditions: [{tool: ü, when: ! (true), then: deny}]}":                    "line 7: “when” starts with",
			desk + "    permissions: {conditions: [{when: !has(args.cc) == true, then: deny}]}":                "line 7: “when” starts with",
			desk + "    shar: [everyone]":                                                                      "line 7",
			desk + "    share: [group:sales]":                                                                  "line 7",
			desk + "    permissions: {reads: maybe}":                                                           "line 7",
			desk + "  - name: desk":                                                                            "line 7",
			desk + "    auth: {type: token}\n    accounts:\n      - owner: company\n        secret: ${UNSET}":  "line 10: The variable UNSET",
			desk + "    auth: {type: token}\n    accounts:\n      - owner: company\n        secret: $KEY":      "line 10: Write a variable as",
			desk + "    auth: {type: token}\n    accounts:\n      - owner: company\n        secret: ${KEY:-x}": "line 10: Write a variable as",
			"integrations:\n  - name: desk\n    url: DESK?api_key=${KEY}":                                      "line 6: Variables are not resolved",
			"integrations:\n  - name: desk\n    command: [other-server]":                                       "line 6",
		} {
			_, err := o.try(staff + text)
			assert.ErrorContains(o, err, want, text)
			assert.Empty(o, o.audit())
		}
	})
}

func TestALeadingZeroChangesNoNumber(t *testing.T) {
	inOffice(t, func(o *office) {
		o.apply("workspace: {token_budget: {person: 0200}}")
		assert.Contains(o, o.export(), "person: 200")
	})
}

func TestNewToolsWaitUntilTheyAreAccepted(t *testing.T) {
	inOffice(t, func(o *office) {
		o.apply(whole)
		o.desk.SetTools(findTool, closeTool, mcpfake.Tool{Name: "wipe"})
		_, warnings := o.apply(whole)
		assert.Contains(o, strings.Join(warnings, " "), "wipe")
		assert.Len(o, o.view("ben").Source("desk").Tools, 2)

		o.options.AcceptTools = true
		o.apply(whole)
		assert.Len(o, o.view("ben").Source("desk").Tools, 3)
	})
}

func FuzzRead(f *testing.F) {
	f.Add(whole)
	f.Add("people:\n  - &a {Email: A@example.com, groups: 'x, y'}\n  - {<<: *a, role: Admin}\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := manifest.Read("file.yaml", strings.NewReader(text)); err != nil {
			require.ErrorAs(t, err, new(*locales.Error), "a fault must be readable")
		}
	})
}
