package cards

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/bot/message"
	"errand/cmd/errand/e2e/peers"
	"errand/integrations/access"
	"errand/locales"
	"errand/models"
	"errand/models/seal"
)

var noon = models.Time(time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC).UnixMicro())

// newReader returns Ana in Berlin, who confirmed the call c1 at noon UTC.
func newReader(t testing.TB, databaseURL string, lang locales.Lang) (models.Scope, *access.View) {
	store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: databaseURL, Keys: seal.NewKey()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	ana := &models.Person{Row: models.Row{ID: "ana"}, Name: "Ana", Language: lang, Timezone: "Europe/Berlin"}
	require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error {
		return errors.Join(models.Insert(tx, ana), models.Insert(tx, waiting("{}")),
			models.Insert(tx, &models.Decision{Row: models.Row{CreatedAt: noon}, CallID: "c1", PersonID: ana.ID, Verdict: models.Confirmed}))
	}))
	view, err := access.NewDirectory(store).View(t.Context(), store.Home, ana.ID)
	require.NoError(t, err)
	return store.Read(t.Context(), store.Home), view
}

func TestCardShowsWhatWillRunAndThenHowItEnded(t *testing.T) {
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		scope, reader := newReader(t, url, locales.English)
		call := waiting(`{"id":7}`)
		call.Tool, call.ExpiresAt = "desk_close", noon
		call.Shown = models.Shown{Tool: "Close", Integration: "Desk", Account: locales.T("account.company"), Caution: locales.T("policy.drifted")}
		want := message.Message{
			Title:   "Close",
			Facts:   []message.Field{{Label: "Integration", Value: "Desk"}, {Label: "Account", Value: "Company account"}, {Label: "Tool", Value: "desk_close"}},
			Fields:  []message.Field{{Label: "id", Value: "7"}},
			Status:  []message.Status{{Tone: message.Warning, Text: "This tool has changed since an admin accepted it."}},
			Footer:  "Nothing is sent until you confirm. Expires Mon 1 Mar 2027, 13:00 CET.",
			Buttons: []message.Button{{Action: message.Confirm, ID: "c1", Label: "Confirm", Tone: message.Good}, {Action: message.Edit, ID: "c1", Label: "Edit"}, {Action: message.Reject, ID: "c1", Label: "Reject", Tone: message.Bad}},
		}
		card, err := Card(scope, reader, call)
		require.NoError(t, err)
		assert.Equal(t, want, card)

		call.State, call.Result = models.Failed, `{"text":"No such\nticket"}`
		want.Status = []message.Status{{Tone: message.Bad, Text: "Failed. Desk answered: No such ticket"}}
		want.Footer, want.Buttons = "Confirmed by Ana, Mon 1 Mar 2027, 13:00 CET.", nil
		card, err = Card(scope, reader, call)
		require.NoError(t, err)
		assert.Equal(t, want, card)
	})
}
