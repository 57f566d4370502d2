package people_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/models"
	"errand/models/people"
)

func TestSingleSignOnAndAChatAppKeepOutOfEachOthersGroups(t *testing.T) {
	inOffice(t, func(o office) {
		scope, ana := o.store.Read(o.Context(), o.store.Home), o.add("ana@example.com", models.Member)
		groups := func() (names []string) {
			require.NoError(o, scope.Where("id IN (SELECT group_id FROM memberships)").Model(&models.Group{}).Order("name").Pluck("name", &names).Error)
			return names
		}
		must := func(change func(*models.Tx) error) { require.NoError(o, o.as(nil, change)) }
		follow := func(tx *models.Tx) error {
			return people.FollowGroups(tx, "slack", []people.ListedGroup{{ID: "S1", Name: "Sales", Users: []string{"U1", "U1"}}, {ID: "S2", Name: "board"}})
		}
		must(follow)
		must(func(tx *models.Tx) error { _, err := people.Link(tx, ana, "slack", "U1"); return err })
		must(func(tx *models.Tx) error {
			_, err := people.SignIn(tx, people.Claim{
				Profile: people.Profile{Email: ana.Email}, Provider: "oidc", ExternalID: "1", Vouched: true,
				Groups: &models.ClaimedGroups{Values: []string{"finance", "slack:board", "slack:s2"}},
			})
			return err
		})
		version, err := scope.AccessVersion()
		require.NoError(o, err)
		must(follow)
		assert.Equal(o, []string{"finance", "slack:sales"}, groups())
		after, err := scope.AccessVersion()
		require.NoError(o, err)
		assert.Equal(o, version, after, "a pass that finds nothing new empties no cache")

		must(func(tx *models.Tx) error {
			group, err := people.GroupByName(tx.Scope, "slack:sales")
			require.NoError(o, err)
			_, err = people.SetClaim(tx, group, "")
			return err
		})
		must(follow)
		assert.Equal(o, []string{"finance", "slack:sales-s1"}, groups(), "a group that no longer follows loses its listed members")
	})
}
