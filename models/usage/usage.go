// Package usage adds up calls and tokens by the hour, away from the path of a request.
package usage

import (
	"context"
	"errors"
	"time"

	"errand/models"
	"errand/models/jobs"
)

// Days is how far back the totals are shown.
const Days = 30

type rollJob struct{}

func (rollJob) Kind() string { return "usage.roll" }

// Schedule brings the totals up to date each minute.
func Schedule(set *jobs.Set, store *models.Store) {
	jobs.Handle(set, func(ctx context.Context, _ rollJob) error {
		workspaces, err := models.List[models.Workspace](store.Everywhere(ctx).Select("id"))
		for _, workspace := range workspaces {
			err = errors.Join(err, Roll(ctx, store, workspace.ID))
		}
		return err
	})
	set.Every(time.Minute, rollJob{})
}

// Roll counts the hours from the last one that is stored.
func Roll(ctx context.Context, store *models.Store, workspace models.ID) error {
	scope, now := store.Read(ctx, workspace), time.Now().Truncate(time.Hour)
	last, err := models.Optional[models.UsageHour](scope.All().Order("hour DESC"))
	if err != nil {
		return err
	}
	from := now.AddDate(0, 0, -Days)
	if last != nil && last.Hour.Std().After(from) {
		from = last.Hour.Std()
	}
	for hour := from; !hour.After(now); hour = hour.Add(time.Hour) {
		row, err := count(scope, hour)
		if err != nil {
			return err
		}
		if last != nil && last.Hour == row.Hour && last.Totals == row.Totals || row.Totals == (models.Totals{}) && hour.Before(now) {
			continue
		}
		err = store.Write(ctx, models.Actor{Workspace: workspace}, func(tx *models.Tx) error {
			return errors.Join(tx.Where("hour = ?", row.Hour).Delete(&models.UsageHour{}).Error, models.Insert(tx, row))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func count(scope models.Scope, hour time.Time) (*models.UsageHour, error) {
	row := &models.UsageHour{Hour: models.Time(hour.UnixMicro())}
	return row, errors.Join(
		scope.Where("id >= ? AND id < ? AND event = 'call.finished'", models.IDAt(hour), models.IDAt(hour.Add(time.Hour))).Model(&models.AuditEvent{}).
			Select("COUNT(*), COUNT(NULLIF(outcome, 'done'))").Row().Scan(&row.Calls, &row.Failures),
		scope.Where("input_tokens > 0 AND ended_at >= ? AND ended_at < ?", row.Hour, row.Hour.Add(time.Hour)).Model(&models.Turn{}).
			Select("COALESCE(SUM(input_tokens), 0), COALESCE(SUM(cached_tokens), 0), COALESCE(SUM(output_tokens), 0)").Row().Scan(&row.InputTokens, &row.CachedTokens, &row.OutputTokens),
	)
}

// Day is one day's totals.
type Day struct {
	Date time.Time
	models.Totals
}

// ByDay returns the last Days days in a time zone, oldest first.
func ByDay(scope models.Scope, zone *time.Location) ([]Day, error) {
	now, days, onDate := time.Now().In(zone), make([]Day, Days), map[int]*Day{}
	for at := range days {
		days[at].Date = time.Date(now.Year(), now.Month(), now.Day()-Days+1+at, 12, 0, 0, 0, zone) // some days have no midnight
		onDate[days[at].Date.YearDay()] = &days[at]
	}
	hours, err := models.List[models.UsageHour](scope.Where("hour >= ?", days[0].Date.AddDate(0, 0, -1).UnixMicro()))
	for _, hour := range hours {
		if day := onDate[hour.Hour.Std().In(zone).YearDay()]; day != nil {
			day.Totals = day.Plus(hour.Totals)
		}
	}
	return days, err
}
