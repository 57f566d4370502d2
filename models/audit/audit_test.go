package audit_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/models"
	"errand/models/audit"
	"errand/models/seal"
)

func TestRecordsComeInOrderAcrossPagesAndFilters(t *testing.T) {
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		var events []*models.AuditEvent
		var all []string
		for n := range 2001 {
			all = append(all, strconv.Itoa(n))
			events = append(events, &models.AuditEvent{Row: models.Row{CreatedAt: models.Time(n + 1)}, Detail: all[n], Person: strconv.Itoa(n % 2), Tool: strconv.Itoa(n % 999)})
		}
		require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error { return models.Insert(tx, events...) }))

		list := func(filter audit.Filter) (details []string) {
			for record, err := range audit.Records(store.Read(t.Context(), store.Home), filter) {
				require.NoError(t, err)
				details = append(details, record.Detail)
			}
			return details
		}
		assert.Equal(t, all, list(audit.Filter{}))
		assert.Equal(t, []string{"0", "1998"}, list(audit.Filter{Person: "0", Tool: "0"}))
		assert.Equal(t, all[1999:], list(audit.Filter{Since: time.UnixMicro(2000)}))
	})
}
