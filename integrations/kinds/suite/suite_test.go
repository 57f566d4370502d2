package suite

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/integrations/conditions"
)

func TestAPersonFromAResultCanBeWrittenTo(t *testing.T) {
	for _, name := range []string{"", "Hans Müller", "Müller, Hans", "Dr. H. Müller (Sales", `Hans "H" Müller`, "[EXT] Sales: Hans", `a\`, "eve@evil.test", "Eve <eve@evil.test>"} {
		written := Person(name, "hans@example.com")
		read, err := Addresses([]string{written})
		require.NoError(t, err, written)
		assert.Equal(t, "hans@example.com", read[0].Address)
		assert.False(t, conditions.HasOutsider(written, []string{"example.com"}), written)
	}
}

func TestTheHourThatComesTwiceSurvivesAChange(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	c := &Call{Zone: berlin}
	for hour := range 2 {
		start := time.Date(2027, 10, 31, hour, 30, 0, 0, time.UTC)
		longer, err := c.Reschedule(Span{Start: start, End: start.Add(time.Hour)}, "", "2027-10-31T06:00")
		require.NoError(t, err)
		assert.WithinDuration(t, start, longer.Start, 0)
	}
}
