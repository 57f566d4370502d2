package calendar

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"sync"
)

type state struct {
	Clients map[string]client `json:"clients"`
	Grants  []*grant          `json:"grants"`
	// Events are those that people created, by their email.
	Events map[string][]event `json:"events"`
}

// store reads its file at each use, as a demo process takes over from another.
type store struct {
	path string
	mu   sync.Mutex
}

// use hands the state to do, and stores it as do leaves it, even after an
// error: a refused code is spent too.
func (s *store) use(do func(*state) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	current := state{Clients: map[string]client{}, Events: map[string][]event{}}
	before, err := os.ReadFile(s.path)
	if err == nil {
		err = json.Unmarshal(before, &current)
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	outcome := do(&current)
	after, err := json.Marshal(current)
	if err == nil && !bytes.Equal(before, after) {
		err = s.replace(after)
	}
	if err != nil {
		return err
	}
	return outcome
}

// replace leaves no half-written file if the process is killed.
func (s *store) replace(content []byte) error {
	if err := os.WriteFile(s.path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(s.path+".new", s.path)
}
