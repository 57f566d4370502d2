package teams

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/maypok86/otter/v2"

	"errand/models"
)

// wholeTenant is the subject of the route that holds the tenant's latest service URL.
const wholeTenant = ""

// routesLife is how long another process's change to a route may go unseen.
const routesLife = 10 * time.Minute

// routes remembers where activities came from, as Teams has no other way to tell
// where to write. A message from a known place costs neither a query nor a write.
type routes struct {
	store     *models.Store
	workspace models.ID
	app       string
	known     *otter.Cache[string, models.TeamsRoute]
}

func newRoutes(config Config) *routes {
	return &routes{config.Store, config.Workspace, config.AppID, otter.Must(&otter.Options[string, models.TeamsRoute]{
		MaximumSize: mostCached, ExpiryCalculator: otter.ExpiryWriting[string, models.TeamsRoute](routesLife),
	})}
}

func (r *routes) blank(subject string) models.TeamsRoute {
	return models.TeamsRoute{Row: models.Row{ID: models.DeriveID(Name, string(r.workspace), r.app, subject)}, AppID: r.app, Subject: subject}
}

// get returns a blank route for an unknown subject.
func (r *routes) get(ctx context.Context, subject string) (models.TeamsRoute, error) {
	if route, known := r.known.GetIfPresent(subject); known {
		return route, nil
	}
	return r.read(ctx, subject)
}

func (r *routes) read(ctx context.Context, subject string) (models.TeamsRoute, error) {
	blank := r.blank(subject)
	route, err := models.Optional[models.TeamsRoute](r.store.Read(ctx, r.workspace).Where("id = ?", blank.ID))
	if route == nil {
		return blank, err
	}
	r.known.Set(subject, *route)
	return *route, nil
}

// edits change routes, by their subject.
type edits map[string]func(*models.TeamsRoute)

// change stores those edits that make a difference, in one write.
func (r *routes) change(ctx context.Context, all edits) error {
	var due []string
	for subject, edit := range all {
		before, err := r.get(ctx, subject)
		if err != nil {
			return err
		}
		after := before
		if edit(&after); after != before {
			due = append(due, subject)
		}
	}
	if len(due) == 0 {
		return nil
	}
	return r.store.Write(ctx, models.Actor{Workspace: r.workspace, Via: Name}, func(tx *models.Tx) error {
		err := tx.LockSetUp() // puts two processes' edits in order
		for _, subject := range due {
			err = errors.Join(err, r.save(tx, subject, all[subject]))
		}
		return err
	})
}

func (r *routes) save(tx *models.Tx, subject string, edit func(*models.TeamsRoute)) error {
	blank := r.blank(subject)
	stored, err := models.Optional[models.TeamsRoute](tx.Where("id = ?", blank.ID))
	if err != nil {
		return err
	}
	route := cmp.Or(stored, &blank)
	edit(route)
	tx.AfterCommit(func() { r.known.Set(subject, *route) })
	if stored == nil {
		return models.Insert(tx, route)
	}
	return models.Save(tx, route, "service_url", "member", "conversation", "team", "obstacle", "tried_at")
}

// learn takes the routes from an activity that has been authorized.
func (r *routes) learn(ctx context.Context, got *activity) error {
	at := got.address()
	all := edits{at.User: func(route *models.TeamsRoute) {
		route.Member = got.From.ID
		if !at.Public {
			route.ServiceURL, route.Conversation, route.Obstacle = got.ServiceURL, at.Channel, ""
		}
		route.ServiceURL = cmp.Or(route.ServiceURL, got.ServiceURL)
	}}
	if at.Public {
		all[at.Channel] = func(route *models.TeamsRoute) {
			route.ServiceURL, route.Team = got.ServiceURL, cmp.Or(got.ChannelData.Team.ID, route.Team)
		}
	}
	all[wholeTenant] = func(route *models.TeamsRoute) {
		// A tenant may have several, and following each would cost a write per message.
		if route.ServiceURL == "" || route.ServiceURL != got.ServiceURL && route.TriedAt.Add(routesLife) < models.Now() {
			route.ServiceURL, route.TriedAt = got.ServiceURL, models.Now()
		}
	}
	return r.change(ctx, all)
}

// forget drops the chat of somebody who has removed the app.
func (r *routes) forget(ctx context.Context, got *activity) error {
	if got.address().Public {
		return nil
	}
	return r.change(ctx, edits{got.user(): func(route *models.TeamsRoute) { route.Conversation = "" }})
}

// Heard reports whether Teams has ever delivered an activity to an app.
func Heard(scope models.Scope, appID string) (bool, error) {
	route, err := models.Optional[models.TeamsRoute](scope.Where("app_id = ? AND subject = ?", appID, wholeTenant))
	return route != nil, err
}
