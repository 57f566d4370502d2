package usage_test

import (
	"encoding/binary"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/cmd/errand/e2e/peers"
	"errand/models"
	"errand/models/seal"
	"errand/models/usage"
)

// zoneThatMoves has one offset, in hours, until a moment and another from then on. No real zone moves in every month.
func zoneThatMoves(t *testing.T, at time.Time, from, to int32) *time.Location {
	type offset struct {
		Seconds      int32
		Summer, Name byte
	}
	data, err := binary.Append([]byte("TZif"), binary.BigEndian, struct {
		Version [16]byte
		Counts  [6]int32
		At      int32
		Then    byte
		Offsets [2]offset
		Names   byte
	}{Counts: [6]int32{3: 1, 4: 2, 5: 1}, At: int32(at.Unix()), Then: 1, Offsets: [2]offset{{Seconds: from * 3600}, {Seconds: to * 3600}}})
	require.NoError(t, err)
	zone, err := time.LoadLocationFromTZData("", data)
	require.NoError(t, err)
	return zone
}

func TestEachHourCountsOnItsLocalDay(t *testing.T) {
	peers.OnBothDatabases(t, func(t *testing.T, url string) {
		store, err := models.Open(t.Context(), models.Options{Folder: t.TempDir(), DatabaseURL: url, Keys: seal.NewKey()})
		require.NoError(t, err)
		defer store.Close()
		var hours []*models.UsageHour
		for back := range (usage.Days + 3) * 24 {
			hour := time.Now().Truncate(time.Hour).Add(-time.Duration(back) * time.Hour)
			hours = append(hours, &models.UsageHour{Hour: models.Time(hour.UnixMicro()), Totals: models.Totals{Calls: 1, Tokens: models.Tokens{OutputTokens: int64(back)}}})
		}
		require.NoError(t, store.Write(t.Context(), models.Actor{Workspace: store.Home}, func(tx *models.Tx) error { return models.Insert(tx, hours...) }))

		midnight := time.Now().Truncate(24 * time.Hour).Add(-10 * 24 * time.Hour)
		for name, zone := range map[string]*time.Location{
			"UTC": time.UTC, "far east": time.FixedZone("", 14*3600), "far west": time.FixedZone("", -11*3600), "half an hour off": time.FixedZone("", 11*1800),
			"a day of 23 hours":      zoneThatMoves(t, midnight.Add(time.Hour), 1, 2),
			"a day without midnight": zoneThatMoves(t, midnight.Add(4*time.Hour), -4, -3),
			"a day of 25 hours":      zoneThatMoves(t, midnight.Add(time.Hour), 2, 1),
		} {
			want := map[string]models.Totals{}
			for _, hour := range hours {
				date := hour.Hour.Std().In(zone).Format(time.DateOnly)
				want[date] = want[date].Plus(hour.Totals)
			}
			days, err := usage.ByDay(store.Read(t.Context(), store.Home), zone)
			require.NoError(t, err)
			require.Len(t, days, usage.Days)
			for _, day := range days {
				date := day.Date.Format(time.DateOnly)
				assert.Equal(t, want[date], day.Totals, "%s: %s", name, date)
				delete(want, date)
			}
		}
	})
}
