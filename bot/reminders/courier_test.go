package reminders_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"errand/bot/outbox"
	"errand/bot/slack"
	"errand/bot/slack/slackfake"
	"errand/models"
)

func TestAReminderGoesOnceToWhereThePersonWasLastActive(t *testing.T) {
	o, second := newOffice(t), slackfake.Start(t)
	o.Outbox.Surfaces.Add(outbox.Place{Workspace: o.Store.Home, Name: "second"}, slack.New(slack.Config{BotToken: slackfake.BotToken, APIURL: second.URL}))
	person, ana := o.join("ana", "UTC")
	twin := second.AddUser(slackfake.User{})
	activeOn := func(surface string) {
		o.write(func(tx *models.Tx) error {
			return models.Insert(tx, &models.Thread{PersonID: person.ID, Surface: surface, ActiveAt: tx.Now})
		})
	}
	o.write(func(tx *models.Tx) error {
		return errors.Join(models.Insert(tx, &models.Identity{PersonID: person.ID, Provider: "slack", ExternalID: ana.ID}),
			models.Insert(tx, &models.Identity{PersonID: person.ID, Provider: "second", ExternalID: twin.ID}))
	})
	activeOn("slack")
	activeOn("second")
	activeOn(models.OnTheWeb)
	assert.Empty(t, o.pass(thursday, 1, ana))
	assert.Len(t, second.Posts(slackfake.WithButton("connect")), 1)

	activeOn("slack")
	assert.Len(t, o.pass(thursday.Add(24*time.Hour), 4, ana), 1)
	assert.Len(t, second.Posts(), 1)
	assert.Empty(t, second.Posts(slackfake.WithButton("connect")), "the earlier one is closed where it is")
}
