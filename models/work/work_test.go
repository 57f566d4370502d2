package work_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"errand/models/work"
)

func TestStopWaitsForWorkThatOtherWorkStarted(t *testing.T) {
	group, cancelled := work.NewGroup(), make(chan error, 1)
	group.Go(func(context.Context) {
		group.Go(func(ctx context.Context) { cancelled <- ctx.Err() })
		panic("a bug ends this work alone")
	})
	group.Stop(t.Context())
	assert.Len(t, cancelled, 1)
	assert.NoError(t, <-cancelled)
}

func TestStopCancelsWhatOutlastsItsContext(t *testing.T) {
	group, ended := work.NewGroup(), false
	group.Go(func(ctx context.Context) { <-ctx.Done(); ended = true })
	over, cancel := context.WithCancel(t.Context())
	cancel()
	group.Stop(over)
	assert.True(t, ended)
}
