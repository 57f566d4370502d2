package e2e

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/setup"
	"errand/bot/slack"
	"errand/cmd/errand/e2e/harness"
	"errand/integrations/catalog"
	"errand/integrations/egress"
	"errand/models"
	"errand/models/people"
)

// operations calls admin/setup as one more process on an office's store.
type operations struct {
	*setup.Setup
	olga, ana models.Actor
}

func operationsOn(t *testing.T, o *harness.Office) operations {
	env := map[string]string{}
	for _, setting := range o.Env() {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	store, err := models.Open(t.Context(), models.Options{Folder: o.Data, DatabaseURL: env["DATABASE_URL"], Keys: env["ERRAND_KEY"]})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	guard, err := egress.New(strings.Split(env["ERRAND_EGRESS_ALLOW"], ","))
	require.NoError(t, err)
	s, err := setup.Open(t.Context(), store, guard.Client(), setup.Environment{
		URL: env["ERRAND_URL"], ListenURL: "http://127.0.0.1:0", Variable: func(name string) string { return env[name] },
		Model: env["ERRAND_MODEL"], ModelURL: env["ERRAND_MODEL_URL"], ModelKey: env["ERRAND_MODEL_KEY"],
		Slack: slack.Config{APIURL: o.Slack.URL, BotToken: env["SLACK_BOT_TOKEN"], SigningSecret: env["SLACK_SIGNING_SECRET"]},
	})
	require.NoError(t, err)
	actor := func(email string) models.Actor {
		person, err := people.ByEmail(store.Read(t.Context(), store.Home), email)
		require.NoError(t, err)
		return models.Actor{Workspace: store.Home, Person: person, Via: "web"}
	}
	return operations{s, actor("olga@example.com"), actor("ana@example.com")}
}

func assertRefusedAt(t *testing.T, err error, field, why string) {
	t.Helper()
	refusal, _ := errors.AsType[catalog.FieldError](err)
	assert.Equal(t, field, refusal.Field, "%v", err)
	assert.ErrorContains(t, err, why)
}

func auditedAbout(o *harness.Office, noun string) []string {
	return o.Column("SELECT event FROM audit_events WHERE event LIKE $1 ORDER BY id", noun+".%")
}

func TestOnlyAnAdminSetsUpAndTheEnvironmentWins(t *testing.T) {
	t.Parallel()
	o, ctx := harness.Start(t), t.Context()
	ops := operationsOn(t, o)
	changes := func(actor models.Actor) []error {
		_, model := ops.SaveModel(ctx, actor, setup.ModelForm{})
		_, address := ops.BeginCheck(ctx, actor, "errand.example", o.URL)
		return []error{model, ops.RemoveModel(ctx, actor), address, ops.SaveSlack(ctx, actor, setup.SlackForm{}), ops.RemoveSlack(ctx, actor)}
	}
	_, err1 := ops.ModelState(ctx, ops.ana)
	_, err2 := ops.TestModel(ctx, ops.ana, setup.ModelForm{})
	_, err3 := ops.SlackState(ctx, ops.ana)
	_, err4 := ops.AddressState(ctx, ops.ana)
	_, err5 := ops.AddressImpact(ctx, ops.ana, "")
	for _, err := range append(changes(ops.ana), err1, err2, err3, err4, err5) {
		assert.ErrorContains(t, err, "admin")
	}
	for _, err := range changes(ops.olga) {
		assert.ErrorContains(t, err, "in the environment")
	}

	model, err := ops.ModelState(ctx, ops.olga)
	require.NoError(t, err)
	assert.Equal(t, setup.ModelState{Provider: "compatible", Model: "fake-model", URL: o.Model.URL, KeySet: true, Fixed: true}, model)
	_, err = ops.TestModel(ctx, ops.olga, setup.ModelForm{})
	assert.NoError(t, err, "the operator's address needs no egress entry")
	chat, err := ops.SlackState(ctx, ops.olga)
	require.NoError(t, err)
	assert.Equal(t, setup.SlackState{Mode: setup.EventsAPI, Fixed: true, Team: "Example Inc", TeamID: "T0HOME", Bot: "errand"}, chat)
	link, err := ops.BeginCheck(ctx, ops.olga, "", o.URL)
	require.NoError(t, err)
	o.NewBrowser().Open(link)
	address, err := ops.AddressState(ctx, ops.olga)
	require.NoError(t, err)
	assert.Equal(t, setup.AddressState{URL: o.URL, Fixed: true, Checked: true, Local: true}, address)
}

func TestServePrintsAWayInUntilThereIsAnAdmin(t *testing.T) {
	t.Parallel()
	linkAfter := func(o *harness.Office, words string) string {
		_, rest, found := strings.Cut(o.Log(), words)
		require.True(t, found, words)
		return anAddress.FindString(rest)
	}
	o := harness.New(t)
	o.Serve()
	assert.Equal(t, 200, o.NewBrowser().Open(linkAfter(o, "no admin yet")).Status)
	o.Apply(harness.Workspace(o.Desk.URL))
	o.Restart()
	assert.Equal(t, 1, strings.Count(o.Log(), "no admin yet"))

	demo := harness.New(t)
	demo.Serve("--demo")
	demo.Data += "-demo"
	demo.NewBrowser().Open(linkAfter(demo, "demo's admin"))
	assert.Equal(t, []string{"ana@example.com"}, demo.Column("SELECT subject FROM audit_events WHERE event = 'session.started'"))
}
