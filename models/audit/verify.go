package audit

import (
	"context"
	"errors"
	"math"

	"errand/locales"
	"errand/models"
)

// Verdict is what a walk along the chain found.
type Verdict struct {
	// Rows are those that hold, up to the fault if there is one.
	Rows, Erased int64
	// Trimmed rows came before them.
	Trimmed    int64
	Checkpoint Checkpoint
	Fault      locales.Text
}

// Text says how it went.
func (v Verdict) Text() locales.Text {
	if !v.Fault.IsZero() {
		return v.Fault
	}
	text := locales.T("audit.whole", "Count", v.Rows)
	if v.Erased > 0 {
		text = locales.Join(text, locales.T("audit.whole_erased", "Count", v.Erased))
	}
	if v.Trimmed > 0 {
		text = locales.Join(text, locales.T("audit.whole_trimmed", "Count", v.Trimmed))
	}
	return text
}

// Verify checks every row of the actor's workspace and, if one is given, that the chain still has an earlier checkpoint.
func Verify(ctx context.Context, store *models.Store, actor models.Actor, earlier Checkpoint) (Verdict, error) {
	if !actor.IsAdmin() {
		return Verdict{}, locales.E("rule.admins_only")
	}
	scope := store.Read(ctx, actor.Workspace)
	for {
		c, err := readChain(store, scope.All())
		if broken, ok := errors.AsType[*locales.Error](err); ok {
			return Verdict{Fault: broken.Text}, nil
		} else if err != nil {
			return Verdict{}, err
		}
		verdict, err := c.verify(scope, earlier)
		if err != nil || verdict.Fault.IsZero() {
			return verdict, err
		}
		// A first seal, or a trim, may have come in between.
		if now, err := readChain(store, scope.All()); err != nil || now.Floor == c.Floor && (c.Head.Position > 0 || now.Head.Position == 0) {
			return verdict, err
		}
	}
}

func (c *chain) verify(scope models.Scope, earlier Checkpoint) (v Verdict, err error) {
	const pageSize = 2000
	if v.Trimmed = c.Floor.Position; earlier.Position > 0 && earlier.chain != c.checkpoint(mark{}).chain {
		v.Fault = locales.T("audit.other_chain")
		return v, nil
	}
	last, afterPosition, afterID := c.Floor, int64(math.MinInt64), models.ID("")
	for more := true; more; {
		page, err := models.List[models.AuditEvent](scope.Where("(position, id) > (?, ?)", afterPosition, afterID).Order("position, id").Limit(pageSize))
		if err != nil {
			return v, err
		}
		for _, event := range page {
			if afterPosition, afterID = event.Position, event.ID; event.Position == 0 {
				continue
			}
			if last, v.Fault = c.follow(last, event, earlier); !v.Fault.IsZero() {
				return v, nil
			}
			if v.Rows++; event.Erased != "" {
				v.Erased++
			}
		}
		more = len(page) == pageSize
	}
	if end := max(c.Head.Position, earlier.Position); last.Position < end {
		v.Fault = locales.T("audit.cut_off", "Last", last.Position, "End", end)
	} else {
		v.Checkpoint = c.checkpoint(last)
	}
	return v, nil
}

func (c *chain) follow(last mark, event *models.AuditEvent, earlier Checkpoint) (next mark, fault locales.Text) {
	switch next = c.link(last, event); {
	case event.Position > next.Position:
		fault = locales.T("audit.missing", "Count", event.Position-next.Position, "Position", next.Position, "ID", event.ID)
	case next != mark{event.Position, event.Link}:
		fault = locales.T("audit.altered", "Position", event.Position, "ID", event.ID)
	case next.Position == earlier.Position && next != earlier.mark, next.Position == c.Head.Position && next != c.Head:
		fault = locales.T("audit.set_back", "Position", next.Position)
	}
	return next, fault
}
