package outbox

import (
	"sync"

	"errand/bot/surface"
	"errand/models"
)

// Surfaces holds the surfaces that this process can write to. Work for any
// other surface is left to the process that has it.
type Surfaces struct {
	mu       sync.RWMutex
	surfaces map[Place]surface.Surface
	retired  map[Place]bool
}

// Place names one workspace's surface.
type Place struct {
	Workspace models.ID
	Name      string
}

// Add makes a surface available, in place of any other.
func (r *Surfaces) Add(at Place, s surface.Surface) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.surfaces == nil {
		r.surfaces, r.retired = map[Place]surface.Surface{}, map[Place]bool{}
	}
	r.surfaces[at], r.retired[at] = s, false
}

// Retire takes a surface out of Places, so that no new work is taken up for it.
// Get still returns it, as the work under way must end somewhere.
func (r *Surfaces) Retire(at Place) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.surfaces[at] != nil {
		r.retired[at] = true
	}
}

// Get returns a surface, or nil.
func (r *Surfaces) Get(at Place) surface.Surface {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.surfaces[at]
}

// Places returns where there are surfaces.
func (r *Surfaces) Places() (places []Place) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for at := range r.surfaces {
		if !r.retired[at] {
			places = append(places, at)
		}
	}
	return places
}
