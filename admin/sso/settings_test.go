package sso_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/admin/sso"
	"errand/admin/sso/ssofake"
	"errand/integrations/catalog"
	"errand/integrations/egress"
	"errand/locales"
	"errand/models"
)

const publicURL = "https://errand.example.com"

type office struct {
	*testing.T
	store  *models.Store
	client *http.Client
	actor  models.Actor
}

func newOffice(t *testing.T, allow ...string) office {
	store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	guard, err := egress.New(allow)
	require.NoError(t, err)
	return office{t, store, guard.Client(), models.Actor{Workspace: store.Home, Operator: true}}
}

func (o office) save(typed sso.Settings, secret string) error {
	checked, err := sso.Check(o.Context(), o.store, o.client, o.actor, publicURL, typed, secret)
	if err != nil {
		return err
	}
	return o.store.Write(o.Context(), o.actor, func(tx *models.Tx) error { return sso.Save(tx, checked) })
}

func (o office) get() sso.Settings {
	settings, err := sso.Get(o.store, o.store.Read(o.Context(), o.store.Home))
	require.NoError(o, err)
	return settings
}

// blame returns a refusal's field and text id.
func blame(err error) string {
	refusal, ok := errors.AsType[catalog.FieldError](err)
	if !ok {
		return fmt.Sprint("no field: ", err)
	}
	return refusal.Field + " " + locales.Of(err).ID
}

type offline struct{ t *testing.T }

func (o offline) RoundTrip(r *http.Request) (*http.Response, error) {
	o.t.Errorf("asked %s", r.URL)
	return nil, errors.New("offline")
}

func TestBadSettingsAreRefusedBesideTheirFieldBeforeAnybodyIsAsked(t *testing.T) {
	o := newOffice(t)
	o.client = &http.Client{Transport: offline{t}}
	for _, c := range []struct {
		want  string
		typed sso.Settings
	}{
		{"vendor sso.bad_vendor", sso.Settings{Vendor: "adfs"}},
		{"tenant sso.bad_tenant", sso.Settings{Vendor: sso.Entra, Tenant: "common"}},
		{"domain sso.bad_domain", sso.Settings{Vendor: sso.Google}},
		{"domain sso.bad_domain", sso.Settings{Vendor: sso.Google, Domain: "ana@example.com"}},
		{"team sso.bad_team", sso.Settings{Vendor: sso.Slack, Team: "acme.slack.com"}},
		{"cloud sso.bad_issuer", sso.Settings{Vendor: sso.Slack, Team: "T123", Cloud: "ftp://example.com"}},
		{"issuer sso.bad_issuer", sso.Settings{Vendor: sso.Okta}},
		{"issuer sso.bad_issuer", sso.Settings{Vendor: sso.Other, Issuer: "https://ana:key@example.com"}},
		{"vendor sso.other_vendor", sso.Settings{Vendor: sso.Other, Issuer: "accounts.google.com"}},
		{"client_id sso.missing", sso.Settings{Vendor: sso.Other, Issuer: "login.example.com"}},
		{"client_id sso.not_plain", sso.Settings{Vendor: sso.Other, Issuer: "login.example.com", ClientID: "a\x00b"}},
		{"secret sso.missing", sso.Settings{Vendor: sso.Google, Domain: " Example.com, example.org ", ClientID: "app"}},
	} {
		assert.Equal(t, c.want, blame(o.save(c.typed, "")), "%+v", c.typed)
	}
	assert.Zero(t, o.get())
}

func TestCheckSaysWhatIsWrongWithAProvider(t *testing.T) {
	provider, slack, forbidden := ssofake.Start(t, sso.Okta, publicURL), ssofake.Start(t, sso.Slack, publicURL), ssofake.Start(t, sso.Okta, publicURL)
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, err := w.Write(nil); err == nil; _, err = w.Write([]byte(strings.Repeat(" ", 1<<16))) {
			continue
		}
	}))
	defer endless.Close()
	o := newOffice(t, provider.Address, slack.Address, endless.URL)
	at := func(issuer string) sso.Settings { s := provider.Settings(); s.Issuer = issuer; return s }

	assert.Equal(t, "issuer egress.private", blame(o.save(forbidden.Settings(), ssofake.Secret)))
	assert.Equal(t, "issuer sso.no_metadata", blame(o.save(at(provider.URL+"/realm"), ssofake.Secret)))
	assert.Equal(t, "issuer sso.no_metadata", blame(o.save(at(endless.URL), ssofake.Secret)))
	assert.Equal(t, "issuer sso.other_issuer", blame(o.save(at(provider.URL+"/"), ssofake.Secret)))
	assert.Equal(t, "secret sso.app_refused", blame(o.save(slack.Settings(), "mistyped")))
	echoed := o.save(provider.Settings(), "mistyped")
	assert.ErrorContains(t, echoed, "no app has the secret ***")
	assert.Zero(t, o.get())

	require.NoError(t, o.save(at(provider.URL+"/.well-known/openid-configuration"), ssofake.Secret))
	assert.Equal(t, sso.Settings{Vendor: sso.Okta, Issuer: provider.URL, ClientID: ssofake.ClientID, SecretSet: true, GroupsClaim: "groups", CreatePeople: true}, o.get())
}

func TestTheSecretIsKeptHiddenAndStaysWithItsIssuer(t *testing.T) {
	provider, next := ssofake.Start(t, sso.Entra, publicURL), ssofake.Start(t, sso.Entra, publicURL)
	o := newOffice(t, provider.Address, next.Address)
	require.NoError(t, o.save(provider.Settings(), ssofake.Secret))

	edited := o.get()
	edited.CreatePeople = false
	require.NoError(t, o.save(edited, ""), "the stand-in takes only the right secret")
	assert.Equal(t, edited, o.get())
	assert.Equal(t, "secret sso.secret_stays", blame(o.save(next.Settings(), "")))

	scope := o.store.Read(t.Context(), o.store.Home)
	loaded, err1 := sso.Load(o.store, scope)
	rows, err2 := models.List[models.Setting](scope.All())
	events, err3 := models.List[models.AuditEvent](scope.Where("event = 'sso.saved'"))
	encoded, err4 := json.Marshal([]any{loaded, rows, events})
	require.NoError(t, errors.Join(err1, err2, err3, err4))
	assert.Len(t, events, 2)
	assert.NotContains(t, fmt.Sprintf("%+v %s", loaded, encoded), ssofake.Secret)
}

func TestOnlyAdminsChangeTheProvider(t *testing.T) {
	provider := ssofake.Start(t, sso.Google, publicURL)
	o := newOffice(t, provider.Address)
	require.NoError(t, o.save(provider.Settings(), ssofake.Secret))
	checked, err := sso.Load(o.store, o.store.Read(t.Context(), o.store.Home))
	require.NoError(t, err)

	builder := models.Actor{Workspace: o.store.Home, Person: &models.Person{Role: models.Builder, Active: true}}
	_, err = sso.Check(t.Context(), o.store, o.client, builder, publicURL, provider.Settings(), "")
	assert.ErrorContains(t, err, "Only an admin")
	assert.ErrorContains(t, o.store.Write(t.Context(), builder, func(tx *models.Tx) error { return sso.Save(tx, checked) }), "Only an admin")
	assert.ErrorContains(t, o.store.Write(t.Context(), builder, sso.Remove), "Only an admin")

	require.NoError(t, o.store.Write(t.Context(), o.actor, sso.Remove))
	assert.Zero(t, o.get())
	_, err = models.One[models.AuditEvent](o.store.Read(t.Context(), o.store.Home).Where("event = 'sso.removed'"))
	assert.NoError(t, err)
}
