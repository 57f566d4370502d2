package dispatch

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"errand/integrations/kind"
)

func TestQuestionsStopTheClockAndAreMaskedAndCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, clock, stop := startClock(t.Context(), time.Minute)
		defer stop()
		ask := clock.pausing(func(_ context.Context, q kind.Question) kind.Reply {
			assert.Equal(t, "Is • yours?", q.Message)
			<-time.After(time.Hour)
			return kind.Reply{Action: kind.Accept}
		}, strings.NewReplacer("s3cret", "•").Replace)
		question := kind.Question{Message: "Is s3cret yours?", Schema: json.RawMessage("{}")}

		for range mostQuestions {
			assert.Equal(t, kind.Accept, ask(ctx, question).Action)
		}
		assert.Equal(t, kind.Decline, ask(ctx, question).Action)
		assert.NoError(t, ctx.Err())
		<-ctx.Done()
		assert.ErrorIs(t, context.Cause(ctx), context.DeadlineExceeded)
	})
}
