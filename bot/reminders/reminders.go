package reminders

import (
	"context"
	"errors"
	"sync"
	"time"

	"errand/bot/surface"
	"errand/integrations/assignments"
	"errand/models"
	"errand/models/jobs"
)

// Slack lets an app look up about 50 people a minute. This pace leaves room for chat.
const (
	every    = 15 * time.Second
	perRound = 10
)

// Reminders sends the reminders that are due.
type Reminders struct {
	Courier

	mu sync.Mutex
	// calm spares reading everyone again while nothing has changed and nothing is due.
	calm map[models.ID]calm
	// sought holds the people whose time zone a chat app has been asked for.
	sought map[models.ID]bool
	// resting keeps people whose look-up fails from taking the places of all others.
	resting map[models.ID]time.Time
}

type calm struct {
	version int64
	until   time.Time
}

// Schedule has reminders sent in rounds.
func (r *Reminders) Schedule(set *jobs.Set) {
	jobs.Handle(set, func(ctx context.Context, _ assignments.RemindJob) error { return r.Round(ctx, time.Now()) })
	set.Every(every, assignments.RemindJob{})
}

// Round reminds a few of the people who are due, in each workspace.
func (r *Reminders) Round(ctx context.Context, now time.Time) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calm == nil {
		r.calm, r.sought, r.resting = map[models.ID]calm{}, map[models.ID]bool{}, map[models.ID]time.Time{}
	}
	workspaces, err := models.List[models.Workspace](r.Store.Everywhere(ctx))
	for _, workspace := range workspaces {
		if last := r.calm[workspace.ID]; last.version != workspace.AccessVersion || !now.Before(last.until) {
			until, failure := r.round(ctx, workspace.ID, now)
			r.calm[workspace.ID], err = calm{workspace.AccessVersion, until}, errors.Join(err, failure)
		}
	}
	return err
}

// round returns when to look again.
func (r *Reminders) round(ctx context.Context, workspace models.ID, now time.Time) (time.Time, error) {
	tasks, err := assignments.Tasks(r.Store.Read(ctx, workspace), now)
	if err = errors.Join(err, r.warnOfAddress(ctx, workspace)); err != nil {
		return now, err
	}
	next, done := now.Add(5*time.Minute), map[models.ID]bool{} // a first message makes a person, and changes no version
	for _, task := range tasks {
		if task.FirstAt == 0 && task.Person.Timezone == "" && !r.sought[task.PersonID] {
			task.Due = now // it may be their working hours, which finding them will tell
		}
		if now.Before(r.resting[task.PersonID]) {
			continue
		}
		if !task.Due.IsZero() && task.Due.Before(next) {
			next = task.Due
		}
		if !task.IsDue(now) || done[task.PersonID] || len(done) == perRound {
			continue
		}
		done[task.PersonID] = true
		failure := r.remind(ctx, task.Person, now)
		if errors.As(failure, new(surface.ThrottledError)) {
			break
		}
		if r.sought[task.PersonID] = failure == nil; failure != nil {
			r.resting[task.PersonID], err = now.Add(30*time.Minute), errors.Join(err, failure)
		}
	}
	return next, err
}

func (r *Reminders) remind(ctx context.Context, person *models.Person, now time.Time) error {
	where, err := r.find(ctx, person)
	if err != nil {
		return err
	}
	view, err := r.Directory.View(ctx, person.WorkspaceID, person.ID) // finding them may have told their language and zone
	if err != nil {
		return err
	}
	var post models.ID
	if where.surface != "" {
		post = models.NewID()
	}
	return r.Store.Write(ctx, models.Actor{Workspace: person.WorkspaceID}, func(tx *models.Tx) error {
		due, replaced, err := assignments.Remind(tx, person.ID, post, now)
		if err != nil || !due || post == "" {
			return err
		}
		for _, id := range append([]models.ID{post}, replaced...) {
			err = errors.Join(err, r.draw(tx, view, where, id))
		}
		return err
	})
}
