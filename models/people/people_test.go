package people_test

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/models"
	"errand/models/people"
)

func TestOnlyActiveAdminsChangePeople(t *testing.T) {
	inOffice(t, func(o office) {
		promote := func(p *models.Person) { p.Role = models.Admin }
		admin, builder := o.add("ana@example.com", models.Admin), o.add("ben@example.com", models.Builder)
		former := *admin
		former.Active = false
		for _, actor := range []*models.Person{builder, &former} {
			assert.ErrorContains(o, o.put(actor, builder.Email, promote), "Only an admin")
		}
		assert.NoError(o, o.put(admin, builder.Email, promote))
	})
}

func TestOfTwoAdminsWhoLeaveAtOnceOneStays(t *testing.T) {
	inOffice(t, func(o office) {
		ana, ben := o.add("ana@example.com", models.Admin), o.add("ben@example.com", models.Admin)
		var leaving sync.WaitGroup
		var first, second error
		leaving.Go(func() { first = o.put(ana, ana.Email, func(p *models.Person) { p.Role = models.Member }) })
		leaving.Go(func() { second = o.put(ben, ben.Email, func(p *models.Person) { p.Active = false }) })
		leaving.Wait()
		if first == nil {
			first, second = second, first
		}
		assert.ErrorContains(o, first, "last admin")
		assert.NoError(o, second)
	})
}

func TestNotesAreFewShortAndNeverLost(t *testing.T) {
	inOffice(t, func(o office) {
		ana := o.add("ana@example.com", models.Member)
		add := func(note string) error {
			return o.as(ana, func(tx *models.Tx) error { return people.AddNote(tx, note) })
		}
		remove := func(number int) error {
			return o.as(ana, func(tx *models.Tx) error { return people.DeleteNote(tx, number) })
		}
		assert.ErrorContains(o, add(strings.Repeat("ä", 501)), "too long")
		var threads sync.WaitGroup
		for n := range 60 {
			threads.Go(func() { assert.NoError(o, add(strconv.Itoa(n/2))) })
		}
		threads.Wait()
		notes := o.person(ana.Email).Notes
		require.Len(o, notes, 30)
		assert.ErrorContains(o, add("one more"), "30 notes")

		assert.ErrorContains(o, remove(0), "no note 0")
		assert.ErrorContains(o, remove(31), "no note 31")
		require.NoError(o, remove(1))
		assert.Equal(o, notes[1:], o.person(ana.Email).Notes)
		require.NoError(o, o.as(ana, people.DeleteNotes))
		assert.Empty(o, o.person(ana.Email).Notes)
	})
}

func TestAnAdminGivesNoOverlongNameAndNoGroupTwice(t *testing.T) {
	inOffice(t, func(o office) {
		assert.ErrorContains(o, o.put(nil, "ana@example.com", func(p *models.Person) { p.Name = strings.Repeat("a", 101) }), "100 characters")
		add := func(name string) error {
			return o.as(nil, func(tx *models.Tx) error { _, err := people.AddGroup(tx, name); return err })
		}
		require.NoError(o, add("support"))
		assert.ErrorContains(o, add("Support"), "support")
	})
}
