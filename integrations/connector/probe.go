package connector

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"errand/locales"
	"errand/models"
)

// Finding is whether a service takes a connection through one of its connectors.
type Finding struct {
	Connector string
	// Problem is zero if it does.
	Problem locales.Text
}

// Findings are those of all a service's connectors.
type Findings []Finding

// Reachable reports whether any connector reaches the service.
func (f Findings) Reachable() bool {
	return slices.ContainsFunc(f, func(one Finding) bool { return one.Problem.IsZero() })
}

// Probe connects to services now, sends nothing, and returns the findings by their names. It runs only
// on request, as MySQL blocks a host after many connections that never log in.
func (h *Hub) Probe(ctx context.Context, services ...*models.Service) map[string]Findings {
	const patience = 4 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	all := map[string]Findings{}
	var group errgroup.Group
	for _, s := range services {
		findings := make(Findings, len(s.Connectors))
		all[s.Name] = findings
		for at, name := range s.Connectors {
			via := s.Via()
			via.Connectors, findings[at].Connector = []string{name}, name
			group.Go(func() error {
				if conn, err := h.dial(ctx, s.WorkspaceID, via, 0); err != nil {
					findings[at].Problem = locales.Of(err)
				} else {
					conn.Close()
				}
				return nil
			})
		}
	}
	_ = group.Wait() // each finding holds its own error
	return all
}
