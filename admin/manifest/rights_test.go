package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/manifest"
	"errand/approvals/policy"
	"errand/models"
)

// Ana is an admin, Ben a builder who owns bens and tool, and Cleo a member.
const estate = `people:
  - {email: ana@example.com, role: admin}
  - {email: ben@example.com, role: builder, groups: [support]}
  - {email: cleo@example.com, groups: [support]}
  - {email: dora@example.com}
integrations:
  - name: desk
    url: DESK
    auth: {type: token}
    share: [group:support]
    accounts:
      - {owner: company, secret: hunter-1}
      - {owner: ben@example.com, secret: hunter-2}
      - {owner: cleo@example.com, secret: hunter-3, share: [dora@example.com], default_for: [dora@example.com, cleo@example.com]}
  - {name: hidden, template: desk, settings: {team: 1}}
  - name: bens
    owner: ben@example.com
    url: DESK
    auth: {type: token}
    locks: [find]
    assign: [cleo@example.com]
    assign_note: Soon.
    open_answers: [C0123]
    personal: [{email: cleo@example.com, permissions: {reads: deny}}]
    accounts: [{owner: company, secret: hunter-4}, {owner: cleo@example.com, secret: hunter-5}]
  - {name: tool, owner: ben@example.com, enabled: false, command: [some-server], env: {API_KEY: hunter-6}}
`

func inEstate(t *testing.T, test func(*office)) {
	inOffice(t, func(o *office) {
		o.shelve().apply(estate)
		test(o)
	})
}

func TestATokenHasOnlyItsPersonsRights(t *testing.T) {
	const ok, admins, editors, keepers, operator, taken = "", "Only an admin", "Only the integration's owner", "Only whoever keeps", "Only the operator", "Somebody else has"
	const others = "Remove this entry"
	in := func(entry string) string { return "integrations: [{" + entry + "}]" }
	// What a member, a builder and an admin are told.
	cases := map[string][3]string{
		"workspace: {name: X}":                                  {admins, admins, ok},
		"workspace: {only_groups: [unknown]}":                   {admins, admins, "no group"},
		"groups: [new]":                                         {admins, admins, ok},
		"people: [{email: cleo@example.com, role: admin}]":      {admins, admins, ok},
		"people: [{email: cleo@example.com, slack_id: U1}]":     {admins, admins, ok},
		in("name: new, url: DESK"):                              {editors, ok, ok},
		in("name: new, url: DESK, owner: dora@example.com"):     {editors, ok, ok},
		in("name: new, template: desk, settings: {team: 2}"):    {editors, ok, ok},
		in("name: new, url: DESK, locks: [close]"):              {editors, operator, operator},
		in("name: new, enabled: false, command: [some-server]"): {editors, admins, ok},
		in("name: new, enabled: false, command: [other]"):       {editors, admins, "ERRAND_PROGRAMS"},
		in("name: tool, env: {API_KEY: hunter-7}"):              {editors, admins, ok},
		in("name: tool, env: {MODE: x}"):                        {editors, admins, ok},
		in("name: hidden, template: other"):                     {editors, taken, "was not made from"},
		in("name: hidden, owner: nobody@example.com"):           {editors, taken, "Nobody here"},

		in("name: bens, locks: []"):                                              {editors, operator, operator},
		in("name: bens, locks: [find]"):                                          {editors, ok, ok},
		in("name: bens, personal: [{email: ME, permissions: {actions: allow}}]"): {editors, operator, operator},
		in("name: bens, builder_limits: {}"):                                     {editors, admins, ok},
		in("name: bens, share: [everyone]"):                                      {editors, "admin", ok},
		in("name: bens, assign: []"):                                             {editors, admins, ok},
		in("name: bens, assign_note: Now."):                                      {editors, admins, ok},
		in("name: bens, open_answers: [everywhere]"):                             {editors, admins, ok},

		in("name: desk, accounts: [{owner: ME, secret: hunter-8, share: [dora@example.com], default_for: [ME]}]"): {ok, ok, ok},
		in("name: desk, accounts: [{owner: ME, remove: true}]"):                                                   {ok, ok, ok},
		in("name: desk, accounts: [{owner: ME, secret: hunter-8, share: [everyone]}]"):                            {"admin", "admin", ok},
		in("name: desk, accounts: [{owner: ME, secret: hunter-8, default_for: [dora@example.com]}]"):              {"their own default", "their own default", "their own default"},
		in("name: desk, accounts: [{owner: ME, secret: hunter-8, share: [{with: ME, passed_on_by: x}]}]"):         {operator, operator, operator},
		in("name: desk, accounts: [{owner: company, secret: hunter-8}]"):                                          {keepers, keepers, ok},
		in("name: desk, accounts: [{owner: company, name: unknown}]"):                                             {keepers, keepers, ok},
		in("name: bens, accounts: [{owner: company, secret: hunter-8}]"):                                          {keepers, ok, ok},
		in("name: bens, accounts: [{owner: dora@example.com, secret: hunter-8}]"):                                 {keepers, keepers, others},
		in("name: bens, accounts: [{owner: nobody@example.com}]"):                                                 {keepers, keepers, "Nobody here"},
		in("name: bens, accounts: [{owner: cleo@example.com, share: [ben@example.com]}]"):                         {ok, keepers, others},
		in("name: bens, accounts: [{owner: cleo@example.com, remove: true}]"):                                     {ok, keepers, ok},
		in("name: hidden, accounts: [{owner: ME, secret: hunter-8}]"):                                             {"no integration", "no integration", ok},
	}
	for _, key := range []string{
		"title: X", "description: X", "kind: mcp", "enabled: false", "notes: X", "health_url: DESK", "transport: streamable-http", "url: DESK/2, assign: [cleo@example.com]",
		"auth: {type: basic}", "parameters: [{name: X-A, in: header, value: b}]", "share: [group:support]", "permissions: {actions: allow}", "owner: dora@example.com",
		"treat_as: {close: read}",
	} {
		cases[in("name: bens, "+key)] = [3]string{editors, ok, ok}
		cases[in("name: desk, "+key)] = [3]string{editors, taken, ok}
	}
	inEstate(t, func(o *office) {
		for text, wants := range cases {
			for at, name := range []string{"cleo", "ben", "ana"} {
				holder := o.tokenOf(name)
				holder.options.DryRun = true
				if _, err := holder.try(strings.ReplaceAll(text, "ME", name+"@example.com")); wants[at] == ok {
					assert.NoError(o, err, "%s: %s", name, text)
				} else if assert.ErrorContains(o, err, wants[at], "%s: %s", name, text) {
					assert.Contains(o, err.Error(), "line 1")
					assert.NotContains(o, err.Error(), "hunter")
				}
			}
		}
	})
}

func TestAMemberCannotTellAHiddenIntegrationFromNone(t *testing.T) {
	inEstate(t, func(o *office) {
		for _, rest := range []string{"", ", url: DESK", ", template: other", ", accounts: [{owner: company}]", ", accounts: [{owner: cleo@example.com, remove: true}]"} {
			refusal := func(name string) string {
				_, err := o.tokenOf("cleo").try("integrations: [{name: " + name + rest + "}]")
				require.Error(o, err)
				return strings.ReplaceAll(err.Error(), name, "NAME")
			}
			assert.Equal(o, refusal("absent"), refusal("hidden"))
		}
	})
}

func TestAnExportShowsWhatItsPersonMayEdit(t *testing.T) {
	inEstate(t, func(o *office) {
		assert.Equal(o, "{}\n", o.tokenOf("dora").export())
		assert.YAMLEq(o, `integrations:
  - {name: desk, accounts: [{owner: cleo@example.com, share: [dora@example.com], default_for: [cleo@example.com]}]}
  - {name: bens, accounts: [{owner: cleo@example.com}]}`, o.tokenOf("cleo").export())
		assert.NotRegexp(o, "people:|groups:|workspace:|hidden|ana@|owner: cleo|personal", o.tokenOf("ben").export())
		assert.Contains(o, o.tokenOf("ben").export(), "command: [some-server]")
		assert.NotRegexp(o, "owner: cleo|personal|default_for", o.tokenOf("ana").export())
		assert.Contains(o, o.tokenOf("ana").export(), "name: hidden")
		for _, name := range []string{"ana", "ben", "cleo", "dora"} {
			changes, _ := o.tokenOf(name).apply(o.tokenOf(name).export())
			assert.Empty(o, changes, name)
		}
	})
}

func TestAnAdminAppliesTheExportOfAnotherOrOfTheOperator(t *testing.T) {
	inEstate(t, func(o *office) {
		const eve = "people: [{email: eve@example.com, role: admin}]\n"
		o.apply(eve + `integrations:
  - {name: bens, locks: []}
  - name: desk
    accounts:
      - {owner: company, share: [{with: ana@example.com, role: pass-on}, {with: ben@example.com, passed_on_by: cleo@example.com}, {with: cleo@example.com, role: pass-on}], default_for: [ana@example.com]}
      - {owner: ana@example.com, secret: hunter-9, share: [dora@example.com]}`)
		anas, whole := o.tokenOf("ana").export(), o.export()
		require.Contains(o, whole, "passed_on_by")
		for _, file := range []string{anas, whole} {
			changes, _ := o.tokenOf("eve").apply(file)
			assert.Empty(o, changes)
		}
		for _, change := range []string{"share: []", "default_for: [dora@example.com]", "username: x"} {
			_, err := o.tokenOf("eve").try("integrations: [{name: desk, accounts: [{owner: ana@example.com, " + change + "}]}]")
			assert.ErrorContains(o, err, "Remove this entry", change)
		}
		assert.Equal(o, whole, o.export())

		empty := o.elsewhere()
		empty.apply(eve)
		_, warnings := empty.tokenOf("eve").apply(anas)
		assert.Contains(o, strings.Join(warnings, "\n"), "account ana@example.com of desk. Only its owner")
	})
}

func TestAFileSaysWhomItDeactivates(t *testing.T) {
	inEstate(t, func(o *office) {
		for _, want := range []int{1, 0} {
			report, err := o.try("people: [{email: dora@example.com, active: false}, {email: new@example.com, active: false}]")
			require.NoError(o, err)
			assert.Len(o, report.Consequences, want)
			assert.Equal(o, want, strings.Count(strings.Join(english(report.Consequences), ""), "dora@example.com"))
		}
	})
}

func TestABuildersFileKeepsABuildersLimits(t *testing.T) {
	inEstate(t, func(o *office) {
		ben, before := o.tokenOf("ben"), o.desk.Handshakes()
		_, warnings := ben.apply("integrations: [{name: new, url: DESK}]")
		assert.Len(o, warnings, 1)
		assert.Equal(o, before, o.desk.Handshakes(), "the address is private")
		assert.Contains(o, o.export(), "builder_limits: {unaccepted: true, public_only: true}")
		assert.Equal(o, o.person("ben").ID, o.integration("new").OwnerID)

		report, err := ben.try("integrations: [{name: bens, notes: Unreviewed.}]")
		require.NoError(o, err)
		assert.Contains(o, strings.Join(english(report.Consequences), " "), "accept bens again")

		onCleosAccount := func() models.Permission {
			of := o.integration("bens")
			return policy.Rule(policy.Facts{Tool: "close", Handle: "bens_close", Action: true, Permissions: of.Permissions, Unvouched: of.Unvouched}).Permission
		}
		permit := func(who *office, permissions string) {
			who.apply("integrations: [{name: bens, permissions: " + permissions + "}]")
		}
		for _, allowed := range []string{"{actions: allow}", "{tools: {close: allow}}", "{tools: {bens_close: allow}}"} {
			permit(ben, allowed)
			assert.Equal(o, models.Confirm, onCleosAccount(), allowed)
		}
		permit(o, "{actions: allow}")
		permit(ben, "{actions: allow, reads: confirm}")
		assert.Equal(o, models.Allow, onCleosAccount(), "an admin's word stays")
		permit(o, "{actions: allow, tools: {close: confirm}}")
		permit(ben, "{actions: allow}")
		assert.Equal(o, models.Confirm, onCleosAccount(), "an admin's exception is not a builder's to drop")

		o.apply("integrations: [{name: bens, treat_as: {find: action, list: read}}]")
		ben.apply("integrations: [{name: bens, treat_as: {close: read, list: read}}]")
		assert.ElementsMatch(o, []string{"close", "find"}, o.integration("bens").OwnersReads)

		ben.apply("integrations: [{name: bens, owner: dora@example.com}]")
		assert.Equal(o, models.Confirm, o.integration("bens").Permissions.Actions, "it would run unasked on Dora's own account")
	})
}

func TestOnlyTheVariablesInSecretsAreSent(t *testing.T) {
	file, err := manifest.Read("file.yaml", strings.NewReader(`# ${COMMENT}
integrations:
  - name: desk
    notes: ${NOTES}
    url: ${URL}
    auth: {client_id: "${A}", client_secret: "${B}"}
    env: {X: "a${ C }b"}
    parameters: [{name: api_key, value: "${D}"}, {name: plain, value: "${PLAIN}"}]
    accounts: [{username: "${E}", secret: "${F}", values: {x: "${G}"}}]
`))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"A": "a", "B": "b", "C": "c", "D": "d", "E": "e", "F": "f", "G": "g"}, file.Variables(strings.ToLower))
}
