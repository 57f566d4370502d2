package models_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"errand/models"
)

func addLapsedThread(t *testing.T, store *models.Store) *models.Thread {
	thread := &models.Thread{Pending: 1}
	require.NoError(t, write(store, func(tx *models.Tx) error { return models.Insert(tx, thread) }))
	return thread
}

// take claims a thread as a rescue does. It returns nil if the thread is held.
func take(t *testing.T, store *models.Store, id models.ID, evenIfHeld bool) (taken *models.Thread) {
	assert.NoError(t, write(store, func(tx *models.Tx) error {
		thread, err := models.Lock[models.Thread](tx, id)
		if err != nil || thread.LeaseUntil >= tx.Now && !evenIfHeld {
			return err
		}
		thread.Take(tx)
		taken = thread
		return models.Save(tx, thread, "epoch", "lease_until")
	}))
	return taken
}

func TestOneOfManyProcessesTakesALapsedLease(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options models.Options) {
		options.LeaseTerm = time.Hour
		stores := []*models.Store{open(t, options), open(t, options)}
		thread := addLapsedThread(t, stores[0])
		var takers sync.WaitGroup
		var taken atomic.Int32
		for n := range 12 {
			takers.Go(func() {
				if take(t, stores[n%2], thread.ID, false) != nil {
					taken.Add(1)
				}
			})
		}
		takers.Wait()
		assert.EqualValues(t, 1, taken.Load())
	})
}

func TestEarlierHolderIsFencedOffAndLearnsOfIt(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options models.Options) {
		options.LeaseTerm = 30 * time.Millisecond
		first, second := open(t, options), open(t, options)
		mine := take(t, first, addLapsedThread(t, first).ID, false)
		held, done := first.Keeper("threads").Hold(t.Context(), mine.Row, mine.Epoch)
		defer done()

		take(t, second, mine.ID, true)

		<-held.Done()
		assert.ErrorIs(t, context.Cause(held), models.ErrLeaseLost)
		require.NoError(t, write(first, func(tx *models.Tx) error {
			written, err := models.Update(tx, mine, []string{"pending"}, "epoch = ?", mine.Epoch)
			assert.False(t, written)
			return err
		}))
	})
}

func TestHigherEpochWinsWithinAProcess(t *testing.T) {
	store := open(t, models.Options{Folder: t.TempDir(), LeaseTerm: time.Hour})
	keeper, row := store.Keeper("threads"), addLapsedThread(t, store).Row
	var causes []error
	var holds []context.Context
	for _, epoch := range []int64{1, 3, 2} {
		held, done := keeper.Hold(t.Context(), row, epoch)
		defer done()
		holds = append(holds, held)
	}
	for _, held := range holds {
		causes = append(causes, context.Cause(held))
	}
	assert.Equal(t, []error{models.ErrLeaseLost, nil, models.ErrLeaseLost}, causes)
}

func TestLapsedListsOnlyWhatNobodyWorksOn(t *testing.T) {
	onBothDatabases(t, func(t *testing.T, options models.Options) {
		options.LeaseTerm = time.Hour
		store := open(t, options)
		keeper := store.Keeper("threads")
		abandoned, renewedLate := addLapsedThread(t, store), addLapsedThread(t, store)
		take(t, store, addLapsedThread(t, store).ID, false)
		_, done := keeper.Hold(t.Context(), renewedLate.Row, renewedLate.Epoch)
		defer done()

		lapsed, err := keeper.Lapsed(t.Context(), "pending > ?", 0)
		require.NoError(t, err)
		assert.Equal(t, []models.Row{abandoned.Row}, lapsed)
	})
}
