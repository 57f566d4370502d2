package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"errand/integrations/kind"
	"errand/integrations/tunnel"
	"errand/locales"
	"errand/models"
)

const (
	dialPatience = 45 * time.Second
	// A call waits this long for a connector that was there a moment ago, as after Errand's restart.
	comeback, comebackPoll = tunnel.LongestPause * 3 / 2, 50 * time.Millisecond
	aMomentAgo             = 30 * time.Second
)

// Dial returns a dialer that reaches the service, whatever address it is given.
func (h *Hub) Dial(workspace models.ID, via models.Via) kind.Dial {
	return func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := h.dial(ctx, workspace, via, comeback)
		if err != nil {
			return nil, fmt.Errorf("%w: %w: %w", kind.ErrNotSent, kind.ErrUnreachable, err)
		}
		return conn, nil
	}
}

// dial tries each tunnel of the service's connectors once.
func (h *Hub) dial(ctx context.Context, workspace models.ID, via models.Via, wait time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialPatience)
	defer cancel()
	scope, tried, giveUp := h.store.Read(ctx, workspace), []models.ID(nil), time.Now().Add(wait)
	offline := locales.E("connector.offline", "Service", via.Service, "Names", strings.Join(via.Connectors, ", "))
	silent := locales.E("connector.silent", "Service", via.Service)
	var said, unrelayed error
	for {
		rows, err := models.List[models.Tunnel](scope.Where("connector IN ? AND until > ?", via.Connectors, models.Now()).Order("id DESC"))
		slices.SortStableFunc(rows, func(a, b *models.Tunnel) int {
			return slices.Index(via.Connectors, a.Connector) - slices.Index(via.Connectors, b.Connector)
		})
		for _, row := range rows {
			if slices.Contains(tried, row.ID) {
				continue
			}
			tried = append(tried, row.ID)
			l, err := h.lineTo(ctx, row)
			if err != nil {
				unrelayed = locales.E("connector.no_relay", "Name", row.Connector, "Holder", row.Holder)
				continue
			}
			conn, err := l.Dial(ctx, via.Target)
			if err == nil {
				return conn, nil
			}
			if failure, ok := errors.AsType[*tunnel.Failure](err); ok {
				said = cmp.Or(said, explain(row.Connector, via, failure))
			}
		}
		switch {
		case said != nil:
			return nil, said
		case ctx.Err() != nil:
			return nil, silent
		case err != nil:
			return nil, err
		case time.Now().After(giveUp) || !wasJustThere(scope, via):
			return nil, cmp.Or(unrelayed, offline)
		}
		select {
		case <-ctx.Done():
		case <-time.After(comebackPoll):
		}
	}
}

func wasJustThere(scope models.Scope, via models.Via) bool {
	c, _ := models.Optional[models.Connector](scope.Where("name IN ? AND key_hash <> '' AND seen_at > ?", via.Connectors, models.Now().Add(-aMomentAgo))) // in doubt, nobody waits
	return c != nil
}

func explain(connector string, via models.Via, failure *tunnel.Failure) error {
	switch failure.Reason {
	case tunnel.NotAllowed:
		return locales.E("connector.not_allowed", "Name", connector, "Target", via.Target)
	case tunnel.Busy:
		return locales.E("connector.busy", "Name", connector)
	}
	return locales.E("connector.unreachable", "Name", connector, "Target", via.Target, "Cause", kind.Complaint(failure.Detail))
}
