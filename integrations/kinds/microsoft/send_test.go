package microsoft

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"errand/integrations/kinds/suite"
)

func TestAMailboxGetsFourRequestsAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running atomic.Int64
		done := make(chan struct{})
		start := func(root string, requests int) int64 {
			go func() {
				_ = sender{&suite.Call{}, root}.inTurn(t.Context(), requests, func() error {
					running.Add(1)
					<-done
					return nil
				})
			}()
			synctest.Wait()
			return running.Load()
		}
		for i := range int64(6) {
			require.Equal(t, min(i+1, 4), start("/me", 1))
		}
		require.EqualValues(t, 5, start("/users/shared", 20), "another mailbox does not wait")
		require.EqualValues(t, 5, start("/users/shared", 1), "a batch takes all four")
		close(done)
		synctest.Wait()
		require.EqualValues(t, 8, running.Load())
		require.Empty(t, queues)
	})
}
