package catalog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/accounts"
	"errand/locales"
	"errand/models"
)

func TestTheAdminsAreWarnedOfASecretsEndAMonthAWeekAndADayAhead(t *testing.T) {
	inOffice(t, func(o *office) {
		require.NoError(o, o.put(o.admin, func(i *models.Integration) { i.Connection.Auth.Type = models.OAuth }))
		end := time.Now().UTC().AddDate(0, 0, 100)
		o.must(o.admin, func(tx *models.Tx) error {
			_, err := EnterApp(tx, o.storedIn(tx), App{ID: "ours", Secret: "s3cret", SecretEnds: end.Format(time.DateOnly)})
			return err
		})
		for days := 32; days > -3; days-- {
			o.must(o.admin, func(tx *models.Tx) error {
				tx.Now = models.Time(end.AddDate(0, 0, -days).UnixMicro())
				return accounts.WarnOfSecret(tx, o.storedIn(tx).ID)
			})
		}
		notices, err := models.List[models.Notice](o.scope().Where("kind = ?", models.News).Order("created_at"))
		require.NoError(o, err)
		require.Len(o, notices, 3)
		for at, words := range []string{"in 30 days", "in 7 days", "tomorrow"} {
			assert.Equal(o, o.admin.Person.ID, notices[at].SubjectID)
			assert.Contains(o, notices[at].Text.In(locales.English), words)
		}
	})
}

func (o *office) storedIn(tx *models.Tx) *models.Integration {
	of, err := Find(tx.Scope, "desk")
	require.NoError(o, err)
	return of
}
