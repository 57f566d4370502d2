package people_test

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/locales"
	"errand/models"
	"errand/models/people"
)

func (o office) admit(provider, id string, profile people.Profile) (person models.ID, refusal locales.Text) {
	assert.NoError(o, o.store.Write(o.Context(), models.Actor{Workspace: o.store.Home}, func(tx *models.Tx) (err error) {
		person, refusal, err = people.Admit(tx, provider, id, profile)
		return err
	}))
	return person, refusal
}

func TestWhoIsAdmitted(t *testing.T) {
	inOffice(t, func(o office) {
		for _, name := range []string{"member", "boss", "temp", "partner", "linked", "roamer", "keyholder"} {
			require.NoError(o, o.put(nil, name+"@example.com", func(p *models.Person) { p.Guest = name == "partner" }))
		}
		o.admit("slack", "U-OLD", people.Profile{Email: "linked@example.com"})
		o.admit("teams", "T-1", people.Profile{Email: "roamer@example.com"})
		keyholder, _ := o.admit("teams", "T-2", people.Profile{Email: "keyholder@example.com"})
		require.NoError(o, o.as(nil, func(tx *models.Tx) error {
			desk := &models.Integration{OwnerID: keyholder}
			return errors.Join(models.Insert(tx, desk), models.Insert(tx, &models.Account{IntegrationID: desk.ID, OwnerID: keyholder}))
		}))

		for who, c := range map[string]struct {
			profile people.Profile
			refusal string
			guest   bool
		}{
			"a new member":                        {profile: people.Profile{Email: "new@example.com"}},
			"a known member, in other case":       {profile: people.Profile{Email: " Member@Example.COM"}},
			"a guest whom an admin added":         {profile: people.Profile{Email: "temp@example.com", Guest: true}, guest: true},
			"an outsider added as a guest":        {profile: people.Profile{Email: "partner@example.com", Outsider: true}, guest: true},
			"a second platform, with no accounts": {profile: people.Profile{Email: "roamer@example.com"}},
			"an unknown guest":                    {profile: people.Profile{Email: "guest@example.com", Guest: true}, refusal: "people.not_admitted"},
			"an unknown outsider":                 {profile: people.Profile{Email: "out@example.com", Outsider: true}, refusal: "people.not_admitted"},
			"an outsider with a member's email":   {profile: people.Profile{Email: "boss@example.com", Outsider: true}, refusal: "people.not_admitted"},
			"somebody without an email":           {refusal: "people.no_email"},
			"a second id on one platform":         {profile: people.Profile{Email: "linked@example.com"}, refusal: "people.already_linked"},
			"a second platform, with accounts":    {profile: people.Profile{Email: "keyholder@example.com"}, refusal: "signin.confirm_in_browser"},
		} {
			id, refusal := o.admit("slack", who, c.profile)
			assert.Equal(o, c.refusal, refusal.ID, who)
			linked, err := people.Identify(o.store.Read(o.Context(), o.store.Home), "slack", who)
			require.NoError(o, err)
			assert.Equal(o, id, linked, who)
			if c.refusal != "" {
				assert.Empty(o, id, who)
				continue
			}
			person := o.person(c.profile.Email)
			assert.Equal(o, []any{id, models.Member, c.guest}, []any{person.ID, person.Role, person.Guest}, who)
		}
	})
}

func TestProfileFillsInOnlyWhatNoAdminSet(t *testing.T) {
	inOffice(t, func(o office) {
		require.NoError(o, o.put(nil, "ana@example.com", func(p *models.Person) { p.Name, p.Active = "Ana", false }))
		o.admit("slack", "U1", people.Profile{Email: "ana@example.com", Name: "ana_92", Language: "de-AT", Timezone: "Europe/Vienna"})
		ana := o.person("ana@example.com")
		assert.Equal(o, []any{"Ana", locales.German, "Europe/Vienna", false}, []any{ana.Name, ana.Language, ana.Timezone, ana.Active})
	})
}

func TestSimultaneousFirstMessagesMakeOnePerson(t *testing.T) {
	inOffice(t, func(o office) {
		var messages sync.WaitGroup
		ids := make([]models.ID, 8)
		for n := range ids {
			messages.Go(func() { ids[n], _ = o.admit("slack", "U1", people.Profile{Email: "ana@example.com"}) })
		}
		messages.Wait()
		assert.Equal(o, []models.ID{o.person("ana@example.com").ID}, slices.Compact(ids))
	})
}

func TestLinkReplacesBothEarlierLinks(t *testing.T) {
	inOffice(t, func(o office) {
		ana, _ := o.admit("slack", "U1", people.Profile{Email: "ana@example.com"})
		o.admit("slack", "U2", people.Profile{Email: "ben@example.com"})
		person := o.person("ana@example.com")
		link := func(tx *models.Tx) error { _, err := people.Link(tx, person, "slack", "U2"); return err }
		require.ErrorContains(o, o.as(person, link), "Only an admin")
		require.NoError(o, o.as(nil, link))

		links, err := models.List[models.Identity](o.store.Read(o.Context(), o.store.Home).All())
		require.NoError(o, err)
		require.Len(o, links, 1)
		assert.Equal(o, []any{ana, "U2"}, []any{links[0].PersonID, links[0].ExternalID})
	})
}
