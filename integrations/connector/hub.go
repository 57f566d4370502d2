package connector

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/singleflight"

	"errand/integrations/tunnel"
	"errand/models"
)

// Hub is one process's ends of the tunnels: those that it holds, and relays to the processes that hold the others.
type Hub struct {
	// Address is where other processes reach this one. It is set before the process serves.
	Address string

	store     *models.Store
	publicURL func() string
	life      context.Context
	end       context.CancelFunc
	holding   sync.WaitGroup
	relaying  singleflight.Group

	mu    sync.Mutex
	lines map[models.ID]*line
	pools map[poolKey]*pool
	// checked is each workspace's access version as of its last recheck.
	checked map[models.ID]int64
}

// line is the way to one tunnel.
type line struct {
	*tunnel.Session
	row models.Row
	// seed is set if this process holds the tunnel.
	seed []byte
	// listed is set once the tunnel has its row.
	listed bool
}

// NewHub returns one without tunnels.
func NewHub(store *models.Store, publicURL func() string) *Hub {
	h := &Hub{store: store, publicURL: publicURL, lines: map[models.ID]*line{}, pools: map[poolKey]*pool{}, checked: map[models.ID]int64{}}
	h.life, h.end = context.WithCancel(context.Background())
	return h
}

// Close ends the tunnels, so that their connectors turn to another process.
func (h *Hub) Close() {
	h.mu.Lock()
	h.end()
	h.mu.Unlock()
	h.holding.Wait()
}

// keep has a line found until it or the hub ends, and runs tend beside it. It reports false if the hub has ended.
func (h *Hub) keep(l *line, tend func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.life.Err() != nil {
		go l.Close()
		return false
	}
	h.lines[l.row.ID] = l
	if tend != nil {
		h.holding.Go(tend)
	}
	h.holding.Go(func() {
		select {
		case <-l.Done():
		case <-h.life.Done():
			l.Close()
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.lines[l.row.ID] == l {
			delete(h.lines, l.row.ID)
		}
	})
	return true
}

func (h *Hub) line(id models.ID) *line {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lines[id]
}

// recheck closes the lines of connectors that were revoked, and with them the connections that are kept for later calls.
func (h *Hub) recheck(ctx context.Context, workspace models.ID) error {
	scope := h.store.Read(ctx, workspace)
	version, err := scope.AccessVersion()
	if err != nil {
		return err
	}
	var open []*line
	h.mu.Lock()
	if h.checked[workspace] != version {
		for _, l := range h.lines {
			if l.row.WorkspaceID == workspace && l.listed {
				open = append(open, l)
			}
		}
	}
	h.mu.Unlock()
	var valid []models.ID
	if len(open) > 0 {
		if err := scope.All().Model(&models.Tunnel{}).Pluck("id", &valid).Error; err != nil {
			return err
		}
	}
	for _, l := range open {
		if !slices.Contains(valid, l.row.ID) {
			h.dropIdle(workspace)
			l.Close()
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.checked[workspace] = version
	return nil
}
