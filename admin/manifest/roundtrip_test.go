package manifest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/integrations/catalog"
	"errand/integrations/templates"
	"errand/models"
)

// shelve gives the office two templates for its own server.
func (o *office) shelve() *office {
	o.options.Templates, _ = templates.Load("") // without a folder, it cannot fail
	for _, id := range []string{"desk", "other"} {
		template := &templates.Template{
			ID: id, Title: "Desk", URL: o.desk.URL + "?team={team}", Settings: []templates.Setting{{Name: "team"}},
			Auth: templates.SignIn{Type: models.TokenAuth}, Permissions: catalog.Permissions{Reads: models.Confirm}, Locks: []string{"close"},
			Probe: templates.Probe{Tool: "find", Arguments: "{}"},
		}
		o.options.Templates[id] = func() *templates.Template { return template }
	}
	return o
}

const templated = staff + `integrations:
  - {name: stock, template: Desk, settings: {team: 7}, locks: [find]}
`

func TestAnExportRebuildsRulesLocksAndTemplates(t *testing.T) {
	inOffice(t, func(o *office) {
		const file = templated + `  - {name: bare, template: desk, settings: {team: 8}, auth: {type: none}, permissions: {}, description: Tickets., health_url: DESK}
workspace:
  only_groups: Support
  tool_rules: [{pattern: "*_close", permission: always confirm}]
`
		o.shelve().apply(file)
		exported := o.export()
		for _, part := range []string{
			"only_groups: [support]", "pattern: '*_close'\n      permission: always-confirm", "template: desk", "url: DESK?team=7",
			"locks: [close, find]", "reads: confirm", "description: Tickets.", "health_url: DESK",
		} {
			assert.Contains(o, exported, part)
		}
		for _, again := range []string{file, exported} {
			changes, _ := o.apply(again)
			assert.Empty(o, changes)
		}
		elsewhere := newOffice(o.TB, "").shelve()
		elsewhere.apply(exported)
		assert.Equal(o, exported, elsewhere.export())

		o.apply("workspace: {only_groups: [], tool_rules: []}\nintegrations: [{name: stock, template: desk, locks: []}]")
		assert.NotRegexp(o, "only_groups|tool_rules|find", o.export())
		assert.Contains(o, o.export(), "url: DESK?team=7")
		assert.Equal(o, []string{"close"}, o.view("ana").Source("stock").Locks, "the template's lock stays")
	})
}

func TestSecretsInAnAddressAreSealedAndStillSent(t *testing.T) {
	inOffice(t, func(o *office) {
		const file = staff + `integrations:
  - name: desk
    url: DESK?api_key=hunter-1&for={who}
    parameters: [{name: who, in: address, value: a+b&c}]
  - {name: local, enabled: false, command: some-server --token hunter-2}
`
		o.apply(file)
		exported := o.export()
		assert.NotContains(o, exported, "hunter")
		assert.Contains(o, exported, "{secret2}")
		for _, again := range []string{file, exported} {
			changes, _ := o.apply(again)
			assert.Empty(o, changes)
		}
		conn := o.line("ana", "desk").Conn
		assert.Equal(o, o.desk.URL+"?for=a%2Bb%26c", conn.URL)
		assert.Equal(o, "hunter-1", conn.Query.Get("api_key"))

		_, err := o.try("integrations: [{name: local, env: {A: b}}]")
		assert.ErrorContains(o, err, "Nothing fills in “secret2”", "env replaces the parameter that held it")
	})
}

func TestMistakesWithTemplatesAndRulesAreNamed(t *testing.T) {
	inOffice(t, func(o *office) {
		o.shelve().apply(templated)
		for text, want := range map[string]string{
			"integrations: [{name: new, template: nope}]":                                          "There is no template “nope”",
			"integrations: [{name: new, template: desk}]":                                          "“team” is missing",
			"integrations: [{name: new, url: DESK, settings: {team: 1}}]":                          "“template” is missing",
			"integrations: [{name: new, template: desk, url: DESK, settings: {team: 1}}]":          "Remove one of the two",
			"integrations: [{name: stock, template: other}]":                                       "was not made from the template other",
			"integrations: [{name: stock, parameters: [{name: who, in: address, value: a}]}]":      "Write {who} there",
			"integrations:\n  - name: stock\n    health_url: ${HEALTH}":                            "line 3: Variables are not resolved",
			"workspace:\n  only_groups: [sales]":                                                   "line 2",
			"workspace:\n  name: A\n  tool_rules:\n    - {pattern: a, permission: allow}":          "line 4: “permission” cannot be “allow”",
			"workspace:\n  name: A\n  tool_rules:\n    - {pattern: a}":                             "line 4: “permission” cannot be “”",
			"workspace:\n  name: A\n  tool_rules:\n    - {pattern: '.*_delete', permission: deny}": "line 4: “.*_delete” is not a pattern",
		} {
			_, err := o.try(text)
			assert.ErrorContains(o, err, want, text)
		}
		_, warnings := o.apply("integrations: [{name: new, url: DESK, locks: [Close, new_find, cloze]}]")
		assert.Equal(o, []string{"new has a lock on “cloze”, but offers no such tool. Check the spelling."}, warnings)
	})
}

func TestAFileReclassifiesTools(t *testing.T) {
	inOffice(t, func(o *office) {
		const desk = "people: [{email: ana@example.com, role: admin}]\nintegrations: [{name: desk, url: DESK, treat_as: "
		reads := func() []bool {
			tools := o.view("ana").Source("desk").Tools
			return []bool{tools[0].ReadOnly, tools[1].ReadOnly}
		}
		_, warnings := o.apply(desk + "{close: Read, find: action, fnid: action}}]")
		assert.Equal(o, []string{"desk has “fnid” under treat_as, but offers no such tool. Write the server's own name for it."}, warnings)
		assert.Equal(o, []bool{true, false}, reads())
		assert.Contains(o, o.export(), "close: read")
		_, err := o.try(desk + "{close: write}}]")
		assert.ErrorContains(o, err, "read, action")
		o.apply(desk + "{}}]")
		assert.Equal(o, []bool{false, true}, reads())
	})
}
