package people_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/models"
	"errand/models/people"
)

func (o office) signIn(id, email string, browser models.ID) (a people.Admission) {
	claim := people.Claim{Provider: "oidc:test", ExternalID: id, Browser: browser, Profile: people.Profile{Email: email}}
	require.NoError(o, o.as(nil, func(tx *models.Tx) (err error) { a, err = people.SignIn(tx, claim); return err }))
	return a
}

func (o office) confirmOwn(person *models.Person, link *models.PendingLink, browser models.ID) error {
	return o.as(person, func(tx *models.Tx) error { _, err := people.ConfirmOwnLink(tx, link.ID, browser); return err })
}

func (o office) age(link *models.PendingLink, by time.Duration) {
	link.CreatedAt = models.Now().Add(-by)
	require.NoError(o, o.as(nil, func(tx *models.Tx) error { return models.Save(tx, link, "created_at") }))
}

func TestWhoMayConfirmAPendingLink(t *testing.T) {
	inOffice(t, func(o office) {
		const gone = "no longer waits"
		ana, ben := o.add("ana@example.com", models.Member), o.add("ben@example.com", models.Member)
		seen := o.signIn("first", ana.Email, "laptop").Pending
		link := o.signIn("second", ana.Email, "laptop").Pending

		assert.ErrorContains(o, o.confirmOwn(ana, seen, "laptop"), gone, "another has taken its place")
		assert.ErrorContains(o, o.confirmOwn(ana, link, "phone"), gone)
		assert.ErrorContains(o, o.confirmOwn(ben, link, "laptop"), gone)
		assert.ErrorContains(o, o.as(ben, func(tx *models.Tx) error { return people.DismissLink(tx, link.ID) }), gone)
		assert.ErrorContains(o, o.as(ana, func(tx *models.Tx) error { return people.ConfirmLink(tx, link.ID) }), "Only an admin")
		o.age(link, time.Hour)
		assert.ErrorContains(o, o.confirmOwn(ana, link, "laptop"), gone)
		o.age(link, 8*24*time.Hour)
		assert.ErrorContains(o, o.as(nil, func(tx *models.Tx) error { return people.ConfirmLink(tx, link.ID) }), gone)

		require.NoError(o, o.confirmOwn(ana, o.signIn("second", ana.Email, "laptop").Pending, "laptop"))
		assert.Equal(o, ana.ID, o.signIn("second", "", "phone").Person.ID)
	})
}

func TestOnlyAnAdminReplacesALinkedID(t *testing.T) {
	inOffice(t, func(o office) {
		ana := o.add("ana@example.com", models.Member)
		require.NoError(o, o.confirmOwn(ana, o.signIn("old", ana.Email, "laptop").Pending, "laptop"))

		link := o.signIn("new", ana.Email, "laptop").Pending
		require.True(o, link.Replaces)
		require.Error(o, o.confirmOwn(ana, link, "laptop"))
		require.NoError(o, o.as(nil, func(tx *models.Tx) error { return people.ConfirmLink(tx, link.ID) }))

		left, err := people.PendingLinks(o.store.Read(o.Context(), o.store.Home), ana.ID)
		require.NoError(o, err)
		assert.Empty(o, left)
		assert.Equal(o, ana.ID, o.signIn("new", ana.Email, "laptop").Person.ID)
		assert.Nil(o, o.signIn("old", ana.Email, "laptop").Person)
	})
}

func TestAConfirmedChatGuestBecomesAGuest(t *testing.T) {
	inOffice(t, func(o office) {
		ana := o.add("ana@example.com", models.Member)
		require.NoError(o, o.confirmOwn(ana, o.signIn("ana", ana.Email, "laptop").Pending, "laptop"))
		require.NoError(o, o.as(nil, func(tx *models.Tx) error {
			desk := &models.Integration{OwnerID: ana.ID}
			assert.NoError(o, models.Insert(tx, desk))
			return models.Insert(tx, &models.Account{IntegrationID: desk.ID, OwnerID: ana.ID})
		}))
		o.admit("slack", "U1", people.Profile{Email: ana.Email, Guest: true})

		links, err := people.OwnPendingLinks(o.store.Read(o.Context(), o.store.Home), ana.ID, "phone")
		require.NoError(o, err)
		require.Len(o, links, 1)
		require.NoError(o, o.confirmOwn(ana, links[0], "phone"))
		assert.True(o, o.person(ana.Email).Guest)
	})
}
