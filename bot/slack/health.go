package slack

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"errand/locales"
)

type health struct {
	tokenRefused atomic.Bool

	mu sync.Mutex
	// sockets holds why each socket is down, or nil. It is empty unless listening.
	sockets []error
}

// Health returns why messages can't come in or go out, as far as the app has
// seen: a refused bot token, or no working socket. It makes no request.
func (a *App) Health() error {
	if a.health.tokenRefused.Load() {
		return ErrBadToken
	}
	a.health.mu.Lock()
	defer a.health.mu.Unlock()
	switch sockets := a.health.sockets; {
	case len(sockets) == 0 || slices.Contains(sockets, nil):
		return nil
	case slices.Contains(sockets, ErrBadAppToken):
		return ErrBadAppToken
	default:
		return locales.E("slack.socket_down", "Cause", sockets[0])
	}
}

// noteToken learns from the outcome of a call, and passes it on.
func (h *health) noteToken(err error) error {
	if err == nil || errors.Is(err, ErrBadToken) {
		h.tokenRefused.Store(err != nil)
	}
	return err
}

func (h *health) noteSockets(count int, state error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sockets = slices.Repeat([]error{state}, count)
}

func (h *health) noteSocket(slot int, state error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sockets[slot] = state
}
